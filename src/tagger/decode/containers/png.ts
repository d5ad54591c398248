import { crc32 } from "node:zlib";
import type { Reader, Span } from "./reader.js";

export const PNG_SIGNATURE_BYTES = 8;
/** Bounds the work that a damaged file can ask for. */
const MAX_CHUNKS = 100_000;

/** A chunk is a length, a type, its content and a checksum. Undefined at the end of the file. */
export async function pngChunkAt(file: Reader, at: number, readAhead?: number) {
  const head = await file.read(at, 8, readAhead);
  if (head.length < 8) return undefined;
  const span: Span = [at + 8, at + 8 + head.readUInt32BE()];
  return { head, type: head.toString("latin1", 4), span, next: span[1] + 4 };
}

export async function* pngChunksIn(file: Reader) {
  for (let at = PNG_SIGNATURE_BYTES, count = 0; count < MAX_CHUNKS; count++) {
    const chunk = await pngChunkAt(file, at);
    if (!chunk) return;
    yield chunk;
    at = chunk.next;
  }
}

export function encodePngChunk(type: string, content: Buffer): Buffer {
  const chunk = Buffer.concat([Buffer.alloc(4), Buffer.from(type), content], 12 + content.length);
  chunk.writeUInt32BE(content.length);
  chunk.writeUInt32BE(crc32(chunk.subarray(4, -4)), chunk.length - 4);
  return chunk;
}
