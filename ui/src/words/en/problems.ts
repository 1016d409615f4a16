import type { Problem } from "../../protocol";
import { number } from "../format";
import { screens } from "./screens";
import { skills } from "./skills";
import { tools } from "./tools";
import { undo } from "./undo";

/** The cause, then what to do. */
export function problem(problem: Problem): string {
  const provider = "provider" in problem ? screens.providerInSentence[problem.provider] : "";
  switch (problem.type) {
    case "no_key":
      return `Kalfa has no key for ${provider}. Add one in Settings.`;
    case "malformed_key":
      return "That doesn’t look like a key. Copy it again, with nothing around it.";
    case "wrong_key":
      return `The key was not accepted by ${provider}. It may be mistyped or withdrawn, so enter it again.`;
    case "no_credit":
      return `Your account with ${provider} is out of credit, or at its spending limit. Add credit, then try again.`;
    case "not_permitted":
      return `Your account with ${provider} isn’t allowed to do this. Check the account, or choose another model.`;
    case "needs_workspace":
      return "This key belongs to several workspaces. Enter the key again, with the ID of the workspace that is to pay.";
    case "privacy_settings":
      return `Your privacy settings at OpenRouter rule out every company that offers ${problem.model}. Change them, or choose another model.`;
    case "tool_sign_in":
      return tools.wantsSignIn(problem.name);
    case "tool_sign_in_failed":
      return `The sign-in to ${problem.name} wasn’t finished. Try again.`;
    case "model_gone":
      return `The model ${problem.model} has been retired, or never existed. Choose another one.`;
    case "no_tools":
      return `The model ${problem.model} can’t work with files on this server. Choose another one.`;
    case "no_model":
      return "No model is chosen, and the server lists none. Load a model there, or choose one.";
    case "offline":
      return problem.local
        ? `Nothing answers at ${problem.host}. Start the model server on this computer, then try again.`
        : `Kalfa can’t reach ${problem.host}. Check your internet connection, then try again.`;
    case "untrusted_certificate":
      return `The connection to ${problem.host} can’t be trusted. Check this computer’s date, and whether your network wants you to sign in.`;
    case "bad_server":
      return `${problem.address} is not the address of a model server. Check the address.`;
    case "rate_limited":
      return `Too many requests went to ${provider} in a short time. Wait a little, then try again.`;
    case "provider_down":
      return `The service at ${provider} is overloaded or down. Try again in a few minutes.`;
    case "stalled":
      return "The model stopped making progress. Try again, or choose another model.";
    case "dropped":
      return "The model’s reply broke off, so none of it was used. Try again.";
    case "endless_reply":
      return `The model’s reply went on past ${number(problem.megabytes)} MB, so it was cut off. Choose another model.`;
    case "empty_reply":
      return "The model kept answering with nothing, so the task isn’t done. Try again, or choose another model.";
    case "too_long":
      return "This conversation is too long for the model. Start a new one, or choose a model with more room.";
    case "refused":
      return `The model declined this task${problem.reason ? ` (${problem.reason})` : ""}. Word it differently, or choose another model.`;
    case "rejected":
      return `The request was turned down by ${provider}. Try again, or choose another model.`;
    case "no_result":
      return "The model gave no result of the kind that was asked for. Try again, or choose another model.";
    case "bad_schema":
      return "The description of the task’s result can’t be used. Start a new task.";
    case "bad_amount":
      return "That amount can’t be used. Enter a number from 0 to a million.";
    case "sign_in_failed":
      return "The sign-in was not finished. Try again, or paste a key instead.";
    case "file_open":
      return `${problem.path} is open in another program. Close it there, then try again.`;
    case "not_saved":
      return `${problem.path} could not be written. Choose another place.`;
    case "keyring_locked":
      return "This computer’s keyring is locked. Unlock it to save a key or use a saved one.";
    case "keyring_unavailable":
      return "This computer has no keyring that Kalfa can use, so a key can’t be saved.";
    case "no_folder":
      return "No folder is open. Choose one first.";
    case "folder_missing":
      return `The folder ${problem.path} is not there. It may have been renamed, moved or unplugged.`;
    case "folder_unreadable":
      return `The folder ${problem.path} can’t be opened. Choose one that you may read.`;
    case "folder_unsure":
      return `Kalfa can’t tell whether ${problem.path} is the folder that this conversation worked in, so it left it alone. Open the folder again to say so.`;
    case "folder_holds_data":
      return `The folder ${problem.path} overlaps Kalfa’s own data, which tasks must not see. Choose a folder that holds only your work.`;
    case "file_missing":
      return `${problem.path} is no longer there.`;
    case "file_unreadable":
      return `${problem.path} can’t be opened. It may be protected, or lead outside the folder.`;
    case "too_large_to_attach":
      return `${problem.path} is over ${number(problem.megabytes)} MB, too large to attach. Put it in the folder instead.`;
    case "too_many_attachments":
      return `A message can have ${problem.limit} attachments. Put the files in the folder instead.`;
    case "not_attachable":
      return `${problem.path} can’t be attached. It may be gone, protected, or not a file.`;
    case "instructions_too_long":
      return `Instructions can be ${number(problem.limit)} characters long. Shorten them.`;
    case "changed_meanwhile":
      return `${problem.path} has changed since it was opened here. Copy your text, then open it again.`;
    case "no_copy_to_show":
      return "Kalfa has no copy of this version to show.";
    case "tool_server_exists":
      return `There is already a server named ${problem.name}. Choose another name, or replace that one.`;
    case "bad_tool_server":
      return "That doesn’t describe a tool server. Compare it with the server’s own guide.";
    case "tool_server_down":
      return `${problem.name} could not be started or reached. Edit its settings under Tools.`;
    case "bad_routine_name":
      return `A routine needs a name of 1 to ${problem.limit} characters.`;
    case "routine_exists":
      return `There is already a routine named ${problem.name}. Choose another name.`;
    case "unknown_routine":
      return "That routine has been removed.";
    case "bad_schedule":
      return "That time never comes. Choose another.";
    case "bad_file_pattern":
      return "Kalfa can’t wait for those files. Choose a place inside the folder.";
    case "routine_running":
      return "This routine is running. Wait for it, or stop it first.";
    case "replay_not_allowed":
      return "The replay would change files, which this routine’s mode doesn’t allow. Nothing was changed. Edit the routine to allow it.";
    case "bad_skill":
      return `That can’t be used as a skill. ${skills.fault(problem.fault)}`;
    case "skill_exists":
      return `There is already a skill named ${problem.name}. Remove that one first, or choose another name.`;
    case "disk_full":
      return "The disk is full, so Kalfa can’t go on. Free some space, then try again.";
    case "history_damaged":
      return `Kalfa’s history is damaged. Your files are fine, and nothing was deleted. Restore ${problem.path} from a backup, or start a new history and keep the old one beside it.`;
    case "history_too_new":
      return `The history in ${problem.path} comes from a newer Kalfa, and was left untouched. Update Kalfa.`;
    case "conversation_damaged":
      return "Part of this conversation is damaged, so it can’t go on. Its tasks can still be undone. Start a new one.";
    case "conversation_too_new":
      return "Part of this conversation was made by a newer Kalfa. Update Kalfa, or start a new conversation.";
    case "data_unavailable":
      return `Kalfa can’t use its data in ${problem.path}. Check that you may write there, then try again.`;
    case "undo_unavailable":
      return "Kalfa couldn’t save the folder’s state for undo, so it went no further. Try again, or delete all copies in Settings.";
    case "too_many_files":
      return `This folder holds more than ${number(problem.limit)} files, too many to keep for undo. Choose a smaller one.`;
    case "undo_too_new":
      return "The copies for undo come from a newer Kalfa, and were left untouched. Update Kalfa.";
    case "undo_expired":
      return undo.expired;
    case "undo_damaged":
      return `Kalfa’s store for undo is damaged, so it changes no files. Restore ${problem.path} from a backup, or start a new store.`;
    case "undo_missing":
      return "This task changed files, but some or all of Kalfa’s records of them are gone, so those can’t be undone.";
    case "copy_lost":
      return "Kalfa’s copies of some files are missing or damaged, so those could not be brought back.";
    case "too_deep":
      return `A folder is nested more than ${problem.limit} levels deep, so it was left as it is. Remove it by hand.`;
    case "not_restored":
      return "Some files could not be restored. Check that you may write there, then try again.";
    case "folder_busy":
      return "Kalfa is still working in this folder. Wait for it, or stop it first.";
    case "unknown_task":
    case "unknown_conversation":
      return "That conversation no longer exists. Start a new one.";
    case "wrong_folder":
      return `That conversation belongs to the folder ${problem.folder}. Continue it there, or start a new one.`;
    case "busy":
      return "This conversation is running in another Kalfa. Wait for it, or stop it there.";
    case "nothing_to_continue":
      return "That task is finished. Type a new one.";
    case "empty_task":
      return "The task is empty. Say what Kalfa should do.";
    case "task_too_long":
      return `The task is longer than ${number(problem.limit)} characters. Put the long text in a file in the folder, and name that file.`;
    case "bad_sandbox":
      return "The environment variable KALFA_SANDBOX must be native, container or reduced.";
    case "tasks_running":
      return "A task is running. Wait for it, or stop it first.";
    case "image_not_downloaded":
      return "The image could not be downloaded. Check its name and your internet connection.";
    case "sandbox_not_allowed":
      return "The sandbox could not be allowed. That needs an administrator’s password.";
    case "no_preview":
      return "The preview could not be started. Try again.";
    case "may_run":
      return `${problem.path} is a program, or can hold one. Opening it may run that with all of your rights, outside Kalfa’s protection.`;
    case "not_opened":
      return `No program on this computer could open ${problem.path}.`;
    case "link_not_opened":
      return "The link could not be opened. Kalfa opens only web and mail links.";
    case "unexpected":
      return "Something went wrong inside Kalfa. Try again, or restart Kalfa.";
  }
}
