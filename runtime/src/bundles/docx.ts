// The docx package, whose files are checked before a script gets them.

import * as library from "docx";
import * as charts from "docx/charts";
import { withKnownNames } from "../known";
import { mended } from "../office/made";

type Pack = (file: library.File, form: string, ...rest: unknown[]) => Promise<unknown>;

const packer = library.Packer as unknown as { pack: Pack };
const pack = packer.pack.bind(packer);
packer.pack = async (file, form, ...rest): Promise<unknown> => mended(await pack(file, "uint8array", ...rest), form);

export const docx = withKnownNames("docx", { ...library, ...charts });
