// Every word that the window shows comes from here.

import { activity } from "./activity";
import { problem } from "./problems";
import { screens } from "./screens";

export const t = { ...screens, activity, problem };
