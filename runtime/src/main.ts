// Sets up what a script finds, and exports what the worker calls.

import { console, format, print, printIfSilent, shown } from "./console";
import { crypto, hashOfFile } from "./crypto";
import { fs, promises } from "./fs";
import { ask, askText, checkedPath } from "./host";
import { withKnownNames } from "./known";
import { bundle, defineLazily } from "./lazy";
import { picture, zip } from "./media";
import { sql, table } from "./tables";
import { timers } from "./timers";

export { runNextTimer } from "./timers";

const MODULES: Record<string, () => unknown> = {
  fs: () => fs,
  "fs/promises": () => promises,
  path: () => withKnownNames("path", bundle("path").path),
  crypto: () => crypto,
  buffer: () => bundle("buffer"),
  util: () => withKnownNames("util", { format, inspect: shown }),
  docx: () => bundle("docx").docx,
  "docx/charts": () => bundle("docx").docx,
  pptxgenjs: () => bundle("pptx").PptxGenJS,
  "pdf-lib": () => bundle("pdf").pdfLib,
};

const OFFICE = ["xlsx", "word", "slides"] as const;

const GLOBALS = { console, table, sql, zip, picture, hash: hashOfFile, text, convert };
const GLOBAL_NAMES = [...Object.keys(GLOBALS), ...OFFICE].join(", ");

function convert(from: string, to: string, options: { sheet?: string } = {}): void {
  ask({ op: "convert", from: checkedPath(from), to: checkedPath(to), sheet: options.sheet });
}

function text(path: string): string {
  return askText({ op: "document_text", path: checkedPath(path) });
}

function load(name: string): unknown {
  const make = MODULES[String(name).replace(/^node:/, "")];
  if (make) return make();
  const modules = Object.keys(MODULES).join(", ");
  throw new Error(
    `there is no module ${name}, and none can be installed. There is: ${modules}; and the globals ${GLOBAL_NAMES}`,
  );
}

function refuse(advice: string): () => never {
  return () => {
    throw new Error(advice);
  };
}

const process: { exit: (code?: number) => void } = withKnownNames("process", {
  env: {},
  argv: [],
  versions: {},
  cwd: (): string => ".",
  stdout: { write: print },
  stderr: { write: print },
  nextTick: (work: () => void): void => void Promise.resolve().then(work),
  exit: (code = 0): void => ask({ op: "exit", error: code ? `it called process.exit(${code}).` : null }),
  set exitCode(code: number) {
    if (code) process.exit(code);
  },
});

/** Stands for the script itself, so that `require.main === module` holds. */
const script = { exports: {} };

Object.assign(globalThis, GLOBALS, timers, {
  require: Object.assign(load, { main: script }),
  module: script,
  process,
  fs,
  global: globalThis,
  __dirname: ".",
  newFiles: [],
  fetch: refuse("a script can't reach the network"),
});
defineLazily("path", () => load("path"));
for (const name of ["Buffer", "TextEncoder", "TextDecoder"] as const) defineLazily(name, () => bundle("buffer")[name]);
for (const name of OFFICE) defineLazily(name, () => bundle("office")[name]);
defineLazily("structuredClone", () => bundle("clone").structuredClone);
defineLazily("Intl", () => bundle("intl").intl);
Object.assign(Error, { stackTraceLimit: 50 });

// `main().catch(console.error)` means "fail", and would otherwise let half of the script's changes land.
const realCatch = Promise.prototype.catch;
Promise.prototype.catch = function <T>(this: Promise<T>, handler?: ((reason: unknown) => never) | null): Promise<T> {
  return handler === console.error ? this : realCatch.call(this, handler);
};

// The interpreter's own versions of these ignore their locale.
const LOCALISED = {
  compare: [String, "localeCompare"],
  upper: [String, "toLocaleUpperCase"],
  lower: [String, "toLocaleLowerCase"],
  number: [Number, "toLocaleString"],
  bigNumber: [BigInt, "toLocaleString"],
  dateAndTime: [Date, "toLocaleString"],
  date: [Date, "toLocaleDateString"],
  time: [Date, "toLocaleTimeString"],
} as const;
for (const [own, [{ prototype }, name]] of Object.entries(LOCALISED)) {
  function value(this: unknown, ...values: unknown[]): unknown {
    return Reflect.apply(bundle("intl").methods[own as keyof typeof LOCALISED], undefined, [this, ...values]);
  }
  Object.defineProperty(prototype, name, { value, configurable: true, writable: true });
}

/** Turns `import` lines into `require`, and keeps each line's number. */
export function prepare(code: string): string {
  const line = /(?<=^[ \t]*|;[ \t]*)import\s+(?:\*\s+as\s+)?(\w+|\{[^}]*\})\s+from\s+(["'][\w:/-]+["'])/gm;
  const dynamic = /\bawait import\((?=["'](?:node:)?(?:fs|path|crypto|docx|pptxgenjs|pdf-lib))/g;
  return code
    .replace(dynamic, "require(")
    .replace(line, (whole, names: string, quoted: string) =>
      quoted.slice(1, -1).replace(/^node:/, "") in MODULES
        ? `const ${names.replace(/ as /g, ": ")} = require(${quoted})`
        : whole,
    );
}

export function describe(thrown: unknown): string {
  try {
    const line = thrown instanceof Error ? /\bscript:(\d+)/.exec(thrown.stack ?? "")?.[1] : undefined;
    const message = shown(thrown).replace(/^Error: /, "");
    const isUnknown = thrown instanceof ReferenceError && message.endsWith("is not defined");
    const hint = isUnknown ? `. Besides JavaScript's own, the globals are require, ${GLOBAL_NAMES}` : "";
    return `${line ? `line ${line}: ` : ""}${message}${hint}`;
  } catch {
    return "it threw something that can't be shown";
  }
}

export function finish(result: Promise<{ value: unknown }>): void {
  void result.then(({ value }) => printIfSilent(value));
}
