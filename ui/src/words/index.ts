// Every word that the page shows comes from here. A change of language loads the page anew.

import { en } from "./en";
import { LANGUAGE } from "./format";
import { tr } from "./tr";

export type Words = typeof en;

export const t: Words = { en, tr }[LANGUAGE];
