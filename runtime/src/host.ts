// The one way out of the interpreter. `work/src/host.rs` is the other side.

type Content = string | ArrayBuffer;
type Request = { op: string } & Record<string, unknown>;

const call = (globalThis as unknown as { kalfaHost: (request: string, content: Content) => Content }).kalfaHost;
const { parse, stringify } = JSON;

/** The error is made here, so that its stack leads to the script's line. */
function send(request: Request, content: Content): Content {
  try {
    return call(stringify(request), content);
  } catch (thrown) {
    if (typeof thrown !== "string") throw thrown;
    const { message, code } = parse(thrown) as { message: string; code: string | null };
    throw Object.assign(new Error(message), code && { code });
  }
}

export const ask = <T>(request: Request, content: Content = ""): T => parse(send(request, content) as string);
export const askText = (request: Request, content: Content = ""): string => send(request, content) as string;
export const askBytes = (request: Request, content: Content = ""): ArrayBuffer => send(request, content) as ArrayBuffer;

/** A text stays one, and any kind of bytes becomes a buffer of just those. */
export function contentOf(data: unknown): Content {
  if (typeof data === "string" || data instanceof ArrayBuffer) return data;
  if (!ArrayBuffer.isView(data)) {
    const hint = data instanceof Promise ? "Await it first" : "Use String(…) or JSON.stringify(…)";
    throw new TypeError(`the data must be a string or a Buffer. ${hint}`);
  }
  const buffer = data.buffer as ArrayBuffer;
  const isWhole = data.byteLength === buffer.byteLength;
  return isWhole ? buffer : buffer.slice(data.byteOffset, data.byteOffset + data.byteLength);
}

export function checkedPath(path: unknown): string {
  if (typeof path === "string") return path;
  throw new TypeError(`a path must be a string, not ${path === null ? "null" : typeof path}`);
}
