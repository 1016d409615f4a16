import type { JSX } from "preact";
import { Icon } from "../parts/Icon";
import type { FileEntry } from "../protocol";
import { listings, toggleFolder, viewFile } from "../store/files";
import { t } from "../words";
import { revealed, size } from "../words/format";

export function FileTree({ folder = "" }: { folder?: string }): JSX.Element {
  const loaded = listings.value.get(folder);
  if (!loaded) return <p class="hint">{t.loading}</p>;
  if ("failure" in loaded) return <p class="hint">{t.problem(loaded.failure.problem)}</p>;
  const { entries, omitted } = loaded.value;
  if (entries.length === 0) return <p class="hint">{folder ? t.files.emptyInside : t.files.empty}</p>;
  return (
    <ul class="tree">
      {entries.map((entry) => {
        const path = folder ? `${folder}/${entry.name}` : entry.name;
        const isOpen = entry.kind === "folder" && listings.value.has(path);
        return (
          <li key={entry.name}>
            <Row entry={entry} path={path} isOpen={isOpen} />
            {isOpen && <FileTree folder={path} />}
          </li>
        );
      })}
      {omitted > 0 && <li class="hint">{t.files.omitted(omitted)}</li>}
    </ul>
  );
}

function Row({ entry, path, isOpen }: { entry: FileEntry; path: string; isOpen: boolean }): JSX.Element {
  const isFolder = entry.kind === "folder";
  return (
    <button
      type="button"
      class="bare tree-row"
      title={entry.name}
      aria-expanded={isFolder ? isOpen : undefined}
      onClick={() => (isFolder ? toggleFolder(path) : viewFile(path))}
    >
      <Icon name={isFolder ? (isOpen ? "down" : "right") : "file"} />
      <bdi class="clipped">{revealed(entry.name)}</bdi>
      {entry.kind === "file" && <small>{size(entry.size)}</small>}
    </button>
  );
}
