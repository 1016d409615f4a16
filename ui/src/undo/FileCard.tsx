import type { JSX } from "preact";
import { Thumbnail } from "../parts/Thumbnail";
import type { ChangeKind, Source } from "../protocol";
import { t } from "../words";
import { revealed } from "../words/format";
import { nameOf } from "../words/paths";

interface Props {
  source: Source;
  version: string;
  kind: ChangeKind;
  isUndone?: boolean;
  onClick: () => void;
}

export function FileCard({ source, version, kind, isUndone, onClick }: Props): JSX.Element {
  return (
    <button type="button" class={`file-card ${isUndone ? "undone" : ""}`} title={source.path} onClick={onClick}>
      <Thumbnail source={source} version={version} />
      <span class={`kind ${isUndone ? "" : kind}`}>{isUndone ? t.undo.undone : t.undo.kind[kind]}</span>
      <bdi class="clipped">{revealed(nameOf(source.path))}</bdi>
    </button>
  );
}
