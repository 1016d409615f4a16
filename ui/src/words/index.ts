// Every word that the window shows comes from here.

import { activity } from "./activity";
import { commands } from "./commands";
import { documents } from "./documents";
import { spend } from "./money";
import { problem } from "./problems";
import { sandbox } from "./sandbox";
import { screens } from "./screens";
import { tools } from "./tools";
import { undo } from "./undo";

export const t = { ...screens, activity, commands, documents, tools, problem, sandbox, spend, undo };
