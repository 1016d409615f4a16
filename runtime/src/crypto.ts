import type { Buffer } from "buffer";
import { askBytes, askText, checkedPath, contentOf } from "./host";
import { withKnownNames } from "./known";
import { bundle } from "./lazy";

interface Hash {
  update: (data: unknown, encoding?: BufferEncoding) => Hash;
  digest: (encoding?: BufferEncoding) => string | Buffer;
}

function createHash(algorithm: string): Hash {
  const { Buffer } = bundle("buffer");
  const parts: Buffer[] = [];
  const hash: Hash = withKnownNames("hash", {
    update(data: unknown, encoding?: BufferEncoding): Hash {
      const content = contentOf(data);
      parts.push(typeof content === "string" ? Buffer.from(content, encoding) : Buffer.from(content.slice(0)));
      return hash;
    },
    digest(encoding?: BufferEncoding): string | Buffer {
      const whole = parts.length === 1 ? parts[0] : Buffer.concat(parts);
      const digest = Buffer.from(askBytes({ op: "digest", algorithm }, contentOf(whole)));
      return encoding ? digest.toString(encoding) : digest;
    },
  });
  return hash;
}

/** For a file of any size. */
export function hashOfFile(path: string, algorithm = "sha256"): string {
  return askText({ op: "digest_file", path: checkedPath(path), algorithm });
}

export const crypto = withKnownNames("crypto", { createHash });
