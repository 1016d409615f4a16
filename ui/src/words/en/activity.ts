// Sentences about calls. They are built from a call's facts, never from what the model says of it.

import type { Action, CallResult, Proposal, Question } from "../../protocol";
import { siteOf } from "../addresses";
import { counted, duration, money, type Sentence } from "../format";
import { skillOf } from "../paths";
import { kindsIn, onlyName, type ProposedKind } from "../proposals";
import { web } from "./web";

interface Phrase {
  verb: [plain: string, running: string, past: string];
  object: Sentence;
}

const SCRIPT_VERBS: Record<ProposedKind, Phrase["verb"]> = {
  deleted: ["delete", "Deleting", "Deleted"],
  changed: ["change", "Changing", "Changed"],
  renamed: ["rename", "Renaming", "Renamed"],
  moved: ["move", "Moving", "Moved"],
  created: ["create", "Creating", "Created"],
};

/** Such as "Renamed 60 files and created list.csv". `form` is that of its verb. */
function scriptPhrase(proposal: Proposal | null, form: number): Phrase {
  const parts = kindsIn(proposal).map(([kind, files]) => {
    const name = onlyName(files);
    return { verb: SCRIPT_VERBS[kind], files: name === null ? counted(files.count, "file") : { name } };
  });
  const [first, ...others] = parts;
  if (!first) return { verb: ["work", "Working", "Worked"], object: ["something out"] };
  const rest = others.flatMap(({ verb, files }, index) => [
    `${index === others.length - 1 ? " and" : ","} ${verb[form]?.toLowerCase()} `,
    files,
  ]);
  return { verb: first.verb, object: [first.files, ...rest] };
}

function phrase(action: Action, proposal: Proposal | null, form: number): Phrase {
  const place = "path" in action && action.path !== "" ? { name: action.path.replace(/^attached:/, "") } : "the folder";
  switch (action.type) {
    case "list":
      return { verb: ["look through", "Looking through", "Looked through"], object: [place] };
    case "script":
      return scriptPhrase(proposal, form);
    case "read":
      if (action.path.startsWith("help:"))
        return { verb: ["look up", "Looking up", "Looked up"], object: ["how to do it"] };
      if (action.path.startsWith("skill:"))
        return { verb: ["read", "Reading", "Read"], object: ["the skill ", { name: skillOf(action.path) }] };
      return { verb: ["read", "Reading", "Read"], object: [place] };
    case "search":
      return { verb: ["search", "Searching", "Searched"], object: [place, " for ", { name: action.pattern }] };
    case "write":
      return action.replaces
        ? { verb: ["rewrite", "Rewriting", "Rewrote"], object: [place] }
        : { verb: ["create", "Creating", "Created"], object: [place] };
    case "edit":
      return { verb: ["change", "Changing", "Changed"], object: [place] };
    case "run":
      return { verb: ["run", "Running", "Ran"], object: ["a command"] };
    case "job":
      return {
        verb: action.stops ? ["stop", "Stopping", "Stopped"] : ["check on", "Checking on", "Checked on"],
        object: ["a running command"],
      };
    case "use":
      return {
        verb: ["use", "Using", "Used"],
        object: ["the tool ", { name: action.tool }, " from ", { name: action.server }],
      };
    case "web_search":
      return { verb: ["search", "Searching", "Searched"], object: ["the web for ", { name: action.query }] };
    case "read_page": {
      const site = { name: siteOf(action.url) };
      return action.save_as
        ? { verb: ["download", "Downloading", "Downloaded"], object: [{ name: action.save_as }, " from ", site] }
        : { verb: ["read", "Reading", "Read"], object: ["a page at ", site] };
    }
    case "propose_routine":
      return { verb: ["propose", "Proposing", "Proposed"], object: ["a routine"] };
    case "propose_skill":
      return { verb: ["propose", "Proposing", "Proposed"], object: ["a skill"] };
    case "submit":
      return { verb: ["hand in", "Handing in", "Handed in"], object: ["the result"] };
    case "invalid":
      return { verb: ["understand", "Checking", "Checked"], object: ["a step that the model asked for"] };
  }
}

function facts(action: Action, result: CallResult): string {
  if (action.type === "run") {
    if (result.remark?.type === "running") return "";
    return ` · ${duration(result.millis)}${result.exit_code === 0 ? "" : " · it reported a problem"}`;
  }
  if (result.web?.cost) return ` · ${money(result.web.cost)}`;
  if (result.count === null) return "";
  return ` · ${action.type === "list" ? counted(result.count, "item") : counted(result.count, "match", "matches")}`;
}

function line(action: Action, result: CallResult | null, proposal: Proposal | null = null): Sentence {
  const form = result?.outcome === "done" ? 2 : Number(!result || result.outcome === "interrupted");
  const { verb, object } = phrase(action, proposal, form);
  const [plain, running, past] = verb;
  switch (result?.outcome) {
    case undefined:
      return [`${running} `, ...object, "…"];
    case "done":
      return [`${past} `, ...object, facts(action, result)];
    case "failed":
      return [`Couldn’t ${plain} `, ...object];
    case "declined":
      return [`Didn’t ${plain} `, ...object, " · not allowed"];
    case "forbidden":
      return [`Didn’t ${plain} `, ...object, " · Look only"];
    case "interrupted":
      return [`Stopped ${running.toLowerCase()} `, ...object];
  }
}

function question(
  question: Question,
  action: Action,
  proposal: Proposal | null = null,
): { title: Sentence; reason: string } {
  const { verb, object } = phrase(action, proposal, 0);
  const title = [`May Kalfa ${verb[0]} `, ...object, "?"];
  switch (question.type) {
    case "ask_first":
      return { title, reason: action.type === "run" ? "It can change or delete files in this folder." : "" };
    case "irreversible":
      return {
        title: [`Change ${counted(question.files.count, "file")} that can’t be restored?`],
        reason: `Kalfa has no copy, so Undo can’t bring back what this changes or deletes.${
          question.files.first.some(({ why }) => why === "linked_outside")
            ? " A change to a shared file can show outside the folder too."
            : ""
        }`,
      };
    case "web":
      return { title: [web.question], reason: web.reason };
    case "address":
      return { title, reason: question.is_private ? web.private : web.unknown };
    case "git":
      return {
        title: ["May Kalfa commit?"],
        reason: "This command can change the project’s history in Git. Undo takes that back.",
      };
    case "file_open":
      return {
        title: ["Close ", { name: question.path }, ` in ${question.program ?? "the program that has it open"}`],
        reason: "Kalfa needs to change this file, and goes on once it is closed.",
      };
    case "own_tool":
      return { title, reason: "This tool acts outside the sandbox, and Kalfa can’t undo what it does there." };
    case "unsandboxed":
      return {
        title: ["Run a command without the sandbox?"],
        reason: "It could read, change or send anything that you can, outside this folder too.",
      };
  }
}

export const activity = {
  line,
  question,
  allow: "Allow",
  always: "Always allow this tool",
  sent: "What Kalfa sends",
  decline: "Don’t allow",
  closed: "It is closed",
  leaveOpen: "Leave it unchanged",
  proposed: (kind: ProposedKind, count: number): string =>
    `${{ deleted: "Delete", changed: "Change", renamed: "Rename", moved: "Move", created: "New" }[kind]} · ${counted(count, "file")}`,
  script: "Script",
  command: "Command",
  output: "Output",
  result: "Result",
  before: "Before",
  after: "After",
  everyMatch: "Before (every match)",
  content: "Content",
  noOutputYet: "No output yet",
  preparing: (tool: string): string =>
    ({
      write_file: "Writing a file",
      write_document: "Writing a document",
      edit_file: "Preparing a change",
      run_script: "Preparing a script",
      run_command: "Preparing a command",
    })[tool] ?? "Preparing the next step",
};
