import type { JSX } from "preact";
import { Icon } from "../parts/Icon";
import type { FileView } from "../protocol";
import { viewed } from "../store/files";
import type { Loaded } from "../store/loading";
import { t } from "../words";
import { revealed, size } from "../words/format";
import { DocumentView } from "./DocumentView";
import { FileButtons } from "./Opening";

export function Viewer(): JSX.Element | null {
  if (!viewed.value) return null;
  const { path, view } = viewed.value;
  const close = (): void => {
    viewed.value = null;
  };
  return (
    <div class="viewer">
      <div class="viewer-head">
        <button type="button" class="bare" aria-label={t.files.back} title={t.files.back} onClick={close}>
          <Icon name="back" />
        </button>
        <h3 class="clipped" title={path}>
          <bdi>{revealed(path)}</bdi>
        </h3>
        {view && "value" in view && <small>{size(view.value.size)}</small>}
      </div>
      <FileButtons path={path} />
      <Content path={path} loaded={view} />
    </div>
  );
}

function Content({ path, loaded }: { path: string; loaded: Loaded<FileView> }): JSX.Element {
  if (!loaded) return <p class="hint">{t.loading}</p>;
  if ("failure" in loaded) return <p class="hint">{t.problem(loaded.failure.problem)}</p>;
  const view = loaded.value;
  switch (view.type) {
    case "picture":
      return <img src={view.data_url} alt={path} />;
    case "unreadable":
      return <p class="hint">{t.documents.unreadable(view.cause)}</p>;
    case "document":
      return (
        <>
          {view.partial && <p class="hint">{t.files.partial}</p>}
          {view.passages.length > 0 ? (
            <DocumentView passages={view.passages} />
          ) : (
            <p class="hint">{t.files.emptyFile}</p>
          )}
        </>
      );
    case "other":
      return <p class="hint">{t.files.noViewer}</p>;
    case "text":
      return (
        <>
          {view.partial && <p class="hint">{t.files.partial}</p>}
          {view.text ? (
            <pre class="code wrapped" tabIndex={0}>
              {view.text}
            </pre>
          ) : (
            <p class="hint">{t.files.emptyFile}</p>
          )}
        </>
      );
  }
}
