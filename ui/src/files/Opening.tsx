// Handing a file to another program.

import type { JSX } from "preact";
import { Dialog } from "../parts/Dialog";
import type { Failure } from "../protocol";
import { openFile, programFor } from "../shell";
import { attempt, show } from "../store/app";
import { useLoaded } from "../store/loading";
import { preview } from "../store/panel";
import { t } from "../words";
import { revealed } from "../words/format";
import { isPage } from "./Preview";

const words = t.commands.file;

export function FileButtons({ path }: { path: string }): JSX.Element {
  const program = useLoaded(() => programFor(path), [path]);
  const warn = (failure: Failure): void => {
    if (failure.problem.type !== "may_run") throw failure;
    show({ type: "may_run", path });
  };
  return (
    <div class="buttons">
      {isPage(path) && (
        <button type="button" class="small" onClick={() => preview({ type: "page", path })}>
          {t.commands.preview.tab}
        </button>
      )}
      <button type="button" class="small" onClick={() => attempt(openFile(path, "if_harmless").catch(warn))}>
        {program && "value" in program && program.value ? words.openIn(program.value) : words.open}
      </button>
      <button type="button" class="small" onClick={() => attempt(openFile(path, "in_folder"))}>
        {words.reveal}
      </button>
    </div>
  );
}

export function MayRunDialog({ path, onClose }: { path: string; onClose: () => void }): JSX.Element {
  const open = (): void => {
    onClose();
    void attempt(openFile(path, "anyway"));
  };
  return (
    <Dialog title={words.warningTitle} onClose={onClose}>
      <p class="wrapped">{t.problem({ type: "may_run", path: revealed(path) })}</p>
      <div class="buttons end">
        <button type="button" onClick={open}>
          {words.anyway}
        </button>
        <button type="button" class="primary" onClick={onClose}>
          {t.cancel}
        </button>
      </div>
    </Dialog>
  );
}
