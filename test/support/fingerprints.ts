import { readFileSync } from "node:fs";
import { open } from "node:fs/promises";
import { expect, vi } from "vitest";
import { runExifTool } from "../../src/base/exif/exiftool.js";
import { seededRandom } from "../../src/base/math/random.js";
import { fingerprintOf } from "../../src/tagger/decode/fingerprint/fingerprint.js";
import { scratchFile } from "./files.js";

export const FINGERPRINT = /^1:[0-9a-f]{32}$/;
export const ADD = ["-XMP-dc:Subject+=dog", "-IPTC:Keywords+=dog", "-EXIF:Artist=me", "-Comment=a note"];
/** Longer than a JPEG segment. */
export const ENLARGE = [`-XMP-dc:Description=${"word ".repeat(15_000)}`];
export const STRIP = ["-all=", "-tagsFromFile", "@", "-IFD0:Orientation"];
export const TURN = ["-IFD0:Orientation#=7"];

export const fingerprintOfBytes = (bytes: Uint8Array) => fingerprintOf(scratchFile("file", bytes));

/** Edits a file in place, and gives its new fingerprint. An edit that changes nothing would prove nothing. */
export async function afterEdit(path: string, edit: string[]): Promise<string> {
  const before = readFileSync(path);
  const { errors } = await runExifTool(["-m", "-overwrite_original", ...edit, path]);
  expect(readFileSync(path).equals(before), `${edit[0].slice(0, 30)} did nothing: ${errors}`).toBe(false);
  return fingerprintOf(path);
}

/** What a fingerprint asks of the file system. */
export async function costOf(path: string) {
  const handle = await open(path);
  const read = vi.spyOn(Object.getPrototypeOf(handle), "read");
  await handle.close();
  await fingerprintOf(path);
  const results = await Promise.all(read.mock.results.map(({ value }) => value));
  read.mockRestore();
  return { calls: results.length, bytes: results.reduce((sum, { bytesRead }) => sum + bytesRead, 0) };
}

/** Copies that are cut short, or have extreme or random bytes where structure usually lies. */
export function* damagedCopies(bytes: Buffer, seed: number, count: number): Generator<Buffer> {
  const random = seededRandom(seed);
  const place = () => Math.floor(bytes.length ** random());
  for (let copy = 0; copy < count; copy++) {
    const damaged = Buffer.from(copy % 3 === 0 ? bytes.subarray(0, place()) : bytes);
    for (let hit = 0; hit < (copy % 3) * 4; hit++) {
      const at = Math.min(place(), damaged.length - 4);
      damaged.fill([0, 255, Math.floor(256 * random())][hit % 3], at, at + 1 + (hit % 4));
    }
    yield damaged;
  }
}

export function boxOf(type: string, ...parts: (Uint8Array | string)[]): Buffer {
  const box = Buffer.concat([Buffer.from(`\0\0\0\0${type}`), ...parts.map((part) => Buffer.from(part))]);
  box.writeUInt32BE(box.length);
  return box;
}
