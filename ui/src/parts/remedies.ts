// The next steps that each problem offers as buttons.

import type { Problem, Provider } from "../protocol";
import { request } from "../shell";
import { attempt, pickFolder, send, show, trouble } from "../store/app";
import { select } from "../store/conversations";
import { connect } from "../store/updates";
import { t } from "../words";

export interface Remedy {
  label: string;
  act: () => void;
}

const BILLING: Partial<Record<Provider, string>> = {
  anthropic: "https://platform.claude.com/settings/billing",
  openrouter: "https://openrouter.ai/settings/credits",
};
const PRIVACY = "https://openrouter.ai/settings/privacy";

const settings: Remedy = { label: t.remedy.settings, act: () => show({ type: "settings" }) };
const space: Remedy = { label: t.remedy.settings, act: () => show({ type: "settings", part: "general" }) };
const models: Remedy = { label: t.remedy.models, act: () => show({ type: "models" }) };
const folder: Remedy = { label: t.remedy.folder, act: pickFolder };
const fresh: Remedy = {
  label: t.remedy.fresh,
  act: () => {
    trouble.value = null;
    select(null);
  },
};
const aside: Remedy = {
  label: t.remedy.aside,
  act: () => void attempt(request({ type: "set_history_aside" }).then(connect)),
};
const newStore: Remedy = { label: t.remedy.newStore, act: () => show({ type: "new_store" }) };

/** Opening a folder follows it if it has moved, and asks if it may be another. */
function reopen(path: string): void {
  show(null);
  void send({ type: "open_recent", path });
}

/** The likeliest comes first. `retry` is how to try again from where the problem is shown, if that can be done. */
export function remedies(problem: Problem, retry?: () => void): Remedy[] {
  const again = retry ? [{ label: t.remedy.retry, act: retry }] : [];
  switch (problem.type) {
    case "no_key":
      return [{ ...settings, label: t.remedy.key }, ...again];
    case "needs_workspace":
    case "malformed_key":
    case "wrong_key":
    case "bad_server":
    case "keyring_locked":
    case "keyring_unavailable":
      return [settings, ...again];
    case "no_credit": {
      const url = BILLING[problem.provider];
      return [url ? { label: t.remedy.credit, act: () => show({ type: "link", url }) } : settings, ...again];
    }
    case "privacy_settings":
      return [{ label: t.remedy.privacy, act: () => show({ type: "link", url: PRIVACY }) }, models, ...again];
    case "not_permitted":
    case "model_gone":
    case "no_tools":
    case "no_model":
    case "refused":
    case "endless_reply":
      return [models, ...again];
    case "provider_down":
    case "stalled":
    case "empty_reply":
    case "rejected":
      return [...again, models];
    case "undo_unavailable":
    case "disk_full":
      return [...again, space];
    case "too_long":
      return [fresh, models, ...again];
    case "folder_missing":
      return [{ label: t.remedy.find, act: () => reopen(problem.path) }, folder, ...again];
    case "folder_unsure":
      return [{ label: t.remedy.reopen, act: () => reopen(problem.path) }];
    case "no_folder":
    case "folder_unreadable":
    case "too_many_files":
    case "folder_holds_data":
      return [folder, ...again];
    case "unknown_conversation":
    case "wrong_folder":
    case "conversation_damaged":
    case "conversation_too_new":
      return [fresh];
    case "history_damaged":
      return [...again, aside];
    case "undo_damaged":
      return [newStore, ...again];
    case "undo_missing":
    case "no_copy_to_show":
    case "undo_expired":
      return [];
    default:
      return again;
  }
}
