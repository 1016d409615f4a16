import { Buffer } from "buffer";
import { askBytes, askText, contentOf } from "../host";

const isUtf8 = (encoding: unknown): boolean => encoding === undefined || /^utf-?8$/i.test(String(encoding));
const { from, prototype } = Buffer;
const slowToString = prototype.toString;

// The package converts letter by letter, which takes seconds for a megabyte here.
Buffer.from = ((value: unknown, ...rest: unknown[]): Buffer =>
  typeof value === "string" && isUtf8(rest[0])
    ? from(askBytes({ op: "encode" }, value))
    : Reflect.apply(from, Buffer, [value, ...rest])) as typeof Buffer.from;
prototype.toString = function (this: Buffer, encoding?: string, start?: number, end?: number): string {
  if (!isUtf8(encoding)) return slowToString.call(this, encoding, start, end);
  return askText({ op: "decode" }, contentOf(this.subarray(start, end)));
};

export class TextEncoder {
  readonly encoding = "utf-8";
  encode(text = ""): Uint8Array {
    return new Uint8Array(askBytes({ op: "encode" }, String(text)));
  }
}

export class TextDecoder {
  readonly encoding: string;
  constructor(encoding = "utf-8") {
    this.encoding = encoding.toLowerCase();
    this.decode();
  }
  decode(bytes: unknown = ""): string {
    return askText({ op: "decode", encoding: this.encoding }, contentOf(bytes)).replace(/^\ufeff/, "");
  }
}

export { Buffer };
