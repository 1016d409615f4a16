import type { Words } from "..";
import { activity } from "./activity";
import { commands } from "./commands";
import { documents } from "./documents";
import { everyday } from "./everyday";
import { spend } from "./money";
import { problem } from "./problems";
import { routines } from "./routines";
import { sandbox } from "./sandbox";
import { screens } from "./screens";
import { skills } from "./skills";
import { stage } from "./stage";
import { start } from "./start";
import { tools } from "./tools";
import { undo } from "./undo";
import { updates } from "./updates";
import { web } from "./web";

export const tr: Words = {
  ...screens,
  ...everyday,
  activity,
  commands,
  documents,
  problem,
  routines,
  sandbox,
  skills,
  spend,
  stage,
  start,
  tools,
  undo,
  updates,
  web,
};
