// Every word that the window shows comes from here.

import { activity } from "./activity";
import { commands } from "./commands";
import { spend } from "./money";
import { problem } from "./problems";
import { sandbox } from "./sandbox";
import { screens } from "./screens";
import { undo } from "./undo";

export const t = { ...screens, activity, commands, problem, sandbox, spend, undo };
