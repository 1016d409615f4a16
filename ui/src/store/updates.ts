// Hands each of the engine's updates to the store that it belongs to.

import { batch } from "@preact/signals";
import type { AppState, Failure, Update } from "../protocol";
import { subscribe, takeFirstUpdates } from "../shell";
import { app, fatal, month, trouble } from "./app";
import { storeVersion } from "./changes";
import { receiveCommands } from "./commands";
import {
  conversations,
  currentId,
  queued,
  receiveConversation,
  receiveConversations,
  receiveEntries,
  receiveLive,
  receiveOpened,
  select,
} from "./conversations";
import { attach, loadDrafts } from "./drafts";
import { receiveChanges, resetFiles } from "./files";
import { closeStage } from "./stage";

/** A hidden page gets no frames. */
const LONGEST_PAINT_MS = 200;

const painted = (): Promise<unknown> =>
  new Promise((done) => {
    requestAnimationFrame(() => setTimeout(done));
    setTimeout(done, LONGEST_PAINT_MS);
  });

export async function connect(): Promise<void> {
  batch(() => {
    app.value = null;
    fatal.value = null;
    trouble.value = null;
    select(null);
    takeFirstUpdates().forEach(receive);
  });
  // A long list of conversations would hold up a first screen that is ready.
  await subscribe((update) => batch(() => receive(update)), app.value && painted())
    .then(loadDrafts)
    .catch((failure: Failure) => {
      fatal.value = failure;
    });
}

function receive(update: Update): void {
  switch (update.type) {
    case "state":
      receiveState(update.state);
      break;
    case "conversations":
      receiveConversations(update.conversations);
      break;
    case "conversation":
      receiveConversation(update.conversation);
      break;
    case "opened":
      receiveOpened(update.conversation, update.before, update.entries);
      break;
    case "entries":
      receiveEntries(update.conversation, update.entries);
      break;
    case "live":
      receiveLive(update.conversation, update.live);
      break;
    case "queued":
      if (update.conversation === currentId.value) queued.value = update.messages;
      break;
    case "commands":
      receiveCommands(update.conversation, update.view);
      break;
    case "jobs_recorded":
      storeVersion.value += 1;
      break;
    case "month":
      month.value = update.month;
      break;
    case "files_changed":
      receiveChanges(update.folders);
      break;
    case "attached":
      attach(update.attachments);
      break;
    case "trouble":
      trouble.value = update.failure;
      break;
  }
}

function receiveState(state: AppState): void {
  const before = app.value;
  app.value = state;
  const isOtherFolder = before?.folder?.path !== state.folder?.path;
  if (isOtherFolder) {
    conversations.value = [];
    select(null);
    closeStage();
  }
  if (isOtherFolder || !before?.folder_failure !== !state.folder_failure) resetFiles();
}
