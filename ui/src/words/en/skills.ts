import type { SkillFault } from "../../protocol";
import { number } from "../format";

export const skills = {
  title: "Skills",
  about:
    "A skill tells the model how you like a kind of task done. It is only words, and allows nothing. Type / in the task box to pick one.",
  addFolder: "Add from a folder…",
  addZip: "Add from a zip…",
  pickFolder: "Choose a skill’s folder",
  pickZip: "Choose a skill’s zip",
  inFolder: "It is part of this folder, in .agents/skills.",
  unusable: "Not in use.",
  fault(fault: SkillFault): string {
    switch (fault.type) {
      case "no_file":
        return "It has no SKILL.md that can be read.";
      case "no_header":
        return "Its SKILL.md must start with a name and a description, between two lines of ---.";
      case "bad_header":
        return `The top of its SKILL.md has a mistake: ${fault.cause}`;
      case "no_description":
        return "Its SKILL.md has no description.";
      case "bad_name":
        return "Its name needs 1 to 64 letters or digits.";
      case "too_large":
        return `It has more than ${number(fault.files)} files or ${fault.megabytes} MB.`;
    }
  },
  noMatch: "No skill has that name.",
  keep: "Save as a skill…",
  ask: "Propose a skill from this conversation, so that this kind of task is done the same way again. Change no files.",
  review: "Read and save…",
  onlyOnceSaved: "Kalfa follows it only once you have saved it, and then in all folders.",
  saveTitle: "Save as a skill",
  saveLead: "It holds for all folders, so take out anything private.",
  description: "When to use it",
  instructions: "How it is done",
  remember: "Remember that…",
  rememberAbout: "Adds a line to this folder’s instructions",
  rememberStart: "Remember that ",
};
