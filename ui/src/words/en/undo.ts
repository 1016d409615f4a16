import type { ChangeKind, Direction, Effect, NoCopy, Resolution, Subject, Uncovered } from "../../protocol";
import { counted, number, size } from "../format";

const KINDS: [RegExp, string][] = [
  [/\.(mp4|mov|mkv|avi|m4v|webm)$/i, "video"],
  [/\.(jpe?g|png|heic|tiff?|raw|cr2|nef)$/i, "photo"],
];

const why = {
  too_large: "too large",
  no_room: "beyond the space for undo",
  unreadable: "unreadable",
  in_cloud: "only in the cloud",
  linked_outside: "shared with a file outside the folder",
} satisfies Record<NoCopy, string>;

/** Such as "3 videos are too large". */
function uncovered({ count, first }: Uncovered): string {
  const noun = KINDS.find(([pattern]) => count === first.length && first.every(({ path }) => pattern.test(path)))?.[1];
  const files = counted(count, noun ?? "file");
  const [one] = first;
  const hasOneCause = one && count === first.length && first.every((file) => file.why === one.why);
  return hasOneCause ? `${files} ${count === 1 ? "is" : "are"} ${why[one.why]}` : `${files} can’t be restored`;
}

/** Why an undo asks about some files, and its own names for the choices. */
interface Reason {
  title: (count: number) => string;
  lead: string;
  labels: Partial<Record<Resolution, string>>;
}

function reason(title: Reason["title"], lead = "", labels: Reason["labels"] = {}): Reason {
  return { title, lead, labels };
}

export const undo = {
  tab: "Changes",
  kind: { created: "New", modified: "Changed", deleted: "Deleted", moved: "Moved" } satisfies Record<
    ChangeKind,
    string
  >,
  subject: {
    file: "",
    folder: "folder",
    link: "link",
    rebuildable: "program files",
    repository: "git data",
  } satisfies Record<Subject, string>,
  changed: (count: number): string => `${counted(count, "file")} changed`,
  did: {
    created: (count: number): string => counted(count, "new file"),
    deleted: (count: number): string => `${counted(count, "file")} deleted`,
    renamed: (count: number): string => `${counted(count, "file")} renamed`,
    moved: (count: number, folders: number): string =>
      `${counted(count, "file")} moved${folders > 1 ? ` into ${number(folders)} folders` : ""}`,
  },
  renamed: "Renamed",
  files: (count: number): string => counted(count, "file"),
  moreFolders: (count: number): string => counted(count, "more folder"),
  undone: "Undone",
  undoneAll: (count: number): string => `${counted(count, "change")} undone`,
  undoneSome: (undone: number, total: number): string => `${counted(total, "file")} changed, ${number(undone)} undone`,
  nothingChanged: "No files changed",
  more: (count: number): string => `${number(count)} more`,
  showMore: (count: number): string => `Show more (${number(count)} left)`,
  review: "Review",
  action: { undo: "Undo", redo: "Redo" } satisfies Record<Direction, string>,
  actionOnOne: { undo: "Undo this file", redo: "Redo this file" } satisfies Record<Direction, string>,
  restorable: "can be restored",
  unrestorable: "can’t be undone",
  expired: "This task can no longer be undone. Its copies were dropped to make room.",
  earlier: (count: number): string => `Kalfa also keeps an earlier version of ${counted(count, "file")}.`,
  goFurther: "Go further back",
  stopFirst: "Stop the running task first",
  none: "When a task changes files, you can review them here.",
  taskNumber: (index: number, count: number): string => `Task ${index} of ${count}`,
  earlierTask: "Earlier task",
  laterTask: "Later task",
  before: "Before",
  after: "After",
  sameText: "The text is the same. Its permissions, encoding or formatting changed.",
  noText: "There is nothing in it to show.",
  listedWhole: "A program made this folder, so it is listed as one change. It is undone as a whole.",
  omitted: (count: number): string => `${counted(count, "more changed line")} not shown`,

  dialog: {
    title: { undo: "Undo these changes?", redo: "Redo these changes?" } satisfies Record<Direction, string>,
    checking: "Checking the folder…",
    working: "Restoring…",
    nothing: "The folder is already as it would be.",
    lead: {
      undo: "What you saved while a command ran may be listed too, so check the list. Redo reverses this.",
      redo: "Undo reverses this.",
    } satisfies Record<Direction, string>,
    effect: {
      bring_back: "Bring back",
      replace: "Restore",
      move: "Move to",
      remove: "Remove",
      remove_for_good: "Remove for good",
      impossible: "No copy",
    } satisfies Record<Effect, string>,
    reason: {
      changed_since: reason((count) => `${counted(count, "file was", "files were")} changed again since`),
      edited_new: reason(
        (count) => `${counted(count, "new file was", "new files were")} edited since`,
        "If it is removed, Redo brings it back with its edits.",
        { keep_mine: "Keep it", restore: "Remove it" },
      ),
      may_be_yours: reason(
        (count) => `${counted(count, "change")} may be your own`,
        "This happened while Kalfa was closed, or came from outside during a command.",
        { keep_mine: "Leave it", restore: "Undo it" },
      ),
      earlier_version: reason(
        (count) => `${counted(count, "file has", "files have")} an earlier version`,
        "Redo brings back what is there now.",
        { keep_mine: "Keep this one", restore: "Go back" },
      ),
      no_copy: reason(
        (count) => `${counted(count, "file")} can’t be copied`,
        "Kalfa never writes over a file that it couldn’t bring back.",
      ),
      only_for_good: reason(
        (count) => `${counted(count, "file")} can only be removed for good`,
        "Kalfa can’t make a copy, so Redo couldn’t bring it back. Check that it isn’t your own.",
        { keep_mine: "Keep" },
      ),
    },
    all: "All of them",
    resolution: {
      keep_mine: "Keep mine",
      restore: "Restore",
      keep_both: "Keep both",
      remove_for_good: "Remove for good",
    } satisfies Record<Resolution, string>,
    bothNote: "With “Keep both”, the present one gets “(mine)” in its name.",
    partly: "Not everything was restored",
    failed: "Could not be restored",
    blocked: "Left as they are, since something newer is in the way",
  },

  coverage: {
    title: "What can be undone",
    all: (files: number): string =>
      files > 1 ? `All ${number(files)} files can be restored` : "Every change can be undone",
    uncovered,
    why,
    others: (files: number): string => `${counted(files, "file")} can be restored.`,
    protected: "Kalfa has no copy of these, so tasks can’t change them unless you say yes:",
    noRoom: "Deleting the copies of earlier tasks makes room.",
    counting: "Preparing undo…",
    preparing: (done: number, total: number): string => `Preparing undo · ${size(done)} of ${size(total)}`,
    paused: "Undo is prepared before the first change",
    prepare: "Prepare now",
    failed: "Undo isn’t ready, so tasks can’t change files",
    vast: "This is a home folder or a whole drive. Preparing undo for it may take very long, and tasks could reach all that is in it.",
    useAnyway: "Use it anyway",
    waiting: "Waiting for another task in this folder…",
  },

  newStore: {
    title: "Start a new store for undo?",
    lead: "Earlier tasks can’t be undone after this. The damaged store is kept beside the new one, and your folders stay as they are.",
    confirm: "Start a new store",
  },

  space: {
    title: "Undo",
    used: (used: number, quota: number): string => `${size(used)} of ${size(quota)} used`,
    about:
      "When it is full, tasks older than 30 days lose their undo, oldest first. After that, Kalfa asks before it changes a file that it has no room for.",
    free: "Free spare space",
    freeAbout: "Removes copies that no task needs. Every task can still be undone.",
    clear: "Delete all copies…",
    clearWarning: "No earlier task can be undone after this. Your folders stay as they are.",
    clearConfirm: "Delete all copies",
  },
};
