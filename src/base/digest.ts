import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";

/** A short name for a JSON value, for cache keys. */
export function digestOf(value: unknown): string {
  return createHash("sha256").update(JSON.stringify(value)).digest("hex").slice(0, 24);
}

/** The SHA-256 of a file, or of its bytes from `start` to `end` inclusive. */
export async function sha256OfFile(path: string, range: { start?: number; end?: number } = {}): Promise<string> {
  const hash = createHash("sha256");
  for await (const chunk of createReadStream(path, { ...range, highWaterMark: 1 << 20 })) hash.update(chunk);
  return hash.digest("hex");
}
