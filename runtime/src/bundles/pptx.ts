// pptxgenjs, which here reads pictures from the folder and writes to it, and whose files are checked.

import Library from "pptxgenjs";
import { ask, askBytes, checkedPath, contentOf } from "../host";
import { buffers, mended } from "../office/made";

interface Media {
  path?: string;
  data?: string;
  type: string;
  isSvgPng?: boolean;
}

/** Left to itself, it would fetch them as a browser does. */
function loadPictures(deck: Library): void {
  const { slides, slideLayouts, masterSlide } = deck as unknown as Record<string, { _relsMedia: Media[] }[]>;
  for (const media of [slides, slideLayouts, masterSlide].flat().flatMap((holder) => holder?._relsMedia ?? [])) {
    if (media.isSvgPng) throw new Error("an SVG can't be put on a slide here. Use a PNG or a JPEG");
    if (media.data || media.type === "online") continue;
    const bytes = askBytes({ op: "file", act: "read", path: checkedPath(media.path) });
    media.data = `${media.type};base64,${buffers().from(bytes).toString("base64")}`;
  }
}

export class PptxGenJS extends Library {
  static readonly default = PptxGenJS;

  override async write(options?: Library.WriteProps): Promise<Uint8Array> {
    loadPictures(this);
    const form = typeof options === "string" ? options : options?.outputType;
    return mended(await super.write({ outputType: "uint8array" }), form ?? "nodebuffer") as Uint8Array;
  }

  override stream(): Promise<Uint8Array> {
    return this.write();
  }

  override async writeFile(options?: Library.WriteFileProps): Promise<string> {
    const name = checkedPath((typeof options === "string" ? options : options?.fileName) ?? "Presentation.pptx");
    const path = /\.pptx$/i.test(name) ? name : `${name}.pptx`;
    const how = { is_text: false, appends: false, only_new: false };
    ask({ op: "file", act: "write", path, ...how }, contentOf(await this.write()));
    return path;
  }
}
