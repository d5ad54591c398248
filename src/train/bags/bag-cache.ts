import { readFile } from "node:fs/promises";
import { readError } from "../../base/errors.js";
import { writeWhole } from "../../base/files.js";
import type { BagEncoder } from "../../base/records.js";
import { decodePhoto } from "../../tagger/decode/decode.js";
import { encodePhoto } from "../../tagger/encode/media.js";
import { bagFileOf } from "./bag-files.js";

/** A photo's serialised bag, encoded once for each state of its file and kept under `cacheDir`. */
export async function cachedBag(encoder: BagEncoder, path: string, cacheDir: string): Promise<Uint8Array> {
  const saved = await bagFileOf(path, encoder.id, cacheDir).catch((cause) => Promise.reject(readError(path, cause)));
  const known = await readFile(saved).catch(() => undefined);
  if (known) return known;
  // A blank picture has no tags, but in a data set it is still an example.
  const bag =
    (await encodePhoto(encoder, path)).bag ?? (await encoder.encode((await decodePhoto(path, encoder.size)).pixels));
  await writeWhole(saved, bag, { isPrivate: true });
  return bag;
}
