import type { Exceeded, Remark } from "../../protocol";

import { documents } from "./documents";
import { tools } from "./tools";
import { web } from "./web";

const exceeded = {
  processes: "It started too many programs, so Kalfa ended it.",
  memory: "It took too much of this computer’s memory, so Kalfa ended it.",
  open_port: "It started a server that other computers could reach, so Kalfa ended it.",
  temporary_space: "It wrote too many temporary files, so Kalfa ended it.",
  disk: "It was about to fill the disk, so Kalfa ended it.",
} satisfies Record<Exceeded, string>;

const PROGRAMS: [RegExp, string][] = [
  [/^(python|pip)[\d.]*$/, "Python (from python.org or your system’s app store)"],
  [/^(node|npm|npx)$/, "Node.js (from nodejs.org)"],
  [/^git$/, "Git (from git-scm.com)"],
];

export const commands = {
  remark(remark: Remark): string | null {
    switch (remark.type) {
      case "running":
        return null;
      case "no_search":
        return web.noSearch;
      case "sign_in":
        return tools.wantsSignIn(remark.server);
      case "not_seen":
        return documents.notSeen;
      case "unreadable":
        return documents.unreadable(remark.cause);
      case "exceeded":
        return exceeded[remark.limit];
      case "missing": {
        const known = PROGRAMS.find(([pattern]) => pattern.test(remark.program))?.[1];
        const advice = known ? ` If the task can’t do without it, install ${known} and restart Kalfa.` : "";
        return `Kalfa found no program called ${remark.program} on this computer.${advice}`;
      }
    }
  },

  jobs: {
    running: "Running",
    stop: "Stop this command",
    note: "Until it stops, changes in this folder count as this task’s.",
    goesOn: "It goes on in the background.",
    over: "It went on in the background, and has ended.",
    ended: {
      finished: "It has finished in the background.",
      stopped: "It was stopped.",
      failed: "It ended with an error in the background.",
    },
    stopsFirst: "Commands that are still running in this folder are stopped first.",
  },

  host: {
    title: (host: string): string => `Allow a connection to ${host}?`,
    lead: "A command wants to reach this site. It could send files from this folder there.",
    leadPrivate:
      "A command wants to reach this computer, or a device on your own network. It could control what runs there.",
    show: "Show the command",
    once: "Allow once",
    onceAbout: "Until the next task",
    always: "Always for this folder",
    no: "Don’t allow",
    listTitle: "Sites that commands may reach",
    none: "None. Kalfa asks when a command wants one.",
    revoke: "Remove",
  },

  preview: {
    tab: "Preview",
    none: "When a task makes a web page or starts a server, you can see it here.",
    server: (port: number): string => `Server on port ${port}`,
    stopped: "The server has stopped.",
    menu: "Showing",
    reload: "Reload",
    browser: "Open in browser",
    frame: "Preview of the page",
    note: "It loads only from this folder and the sites that you always allow.",
  },

  file: {
    open: "Open",
    openIn: (program: string): string => `Open in ${program}`,
    reveal: "Show in folder",
    warningTitle: "Open this file?",
    anyway: "Open anyway",
  },
};
