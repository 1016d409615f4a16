// Every word that the page shows comes from here. A change of language loads the page that was built for it.

import { en } from "./en";
import { tr } from "./tr";

export type Words = typeof en;

export const t: Words = import.meta.env.MODE === "tr" ? tr : en;
