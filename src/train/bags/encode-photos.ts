import { readFile } from "node:fs/promises";
import { mapAhead, Pending } from "../../base/concurrency.js";
import { type ErrorRecord, readError, toErrorRecord } from "../../base/errors.js";
import { writeWhole } from "../../base/files.js";
import type { BagEncoder } from "../../base/records.js";
import { decodePhoto } from "../../tagger/decode/decode.js";
import { encodePhoto } from "../../tagger/encode/media.js";
import type { Engine } from "../../tagger/engine.js";
import type { LabelledPhoto } from "../datasets/dataset.js";
import { bagFileOf } from "./bag-files.js";

export interface EncodedPhoto extends LabelledPhoto {
  bag: Uint8Array;
}

interface EncodedPhotos {
  photos: EncodedPhoto[];
  /** Those that could not be read, and are left out. */
  failures: { path: string; error: ErrorRecord }[];
}

export async function encodePhotos(
  engine: Engine,
  photos: readonly LabelledPhoto[],
  onPhoto?: () => void,
): Promise<EncodedPhotos> {
  const result: EncodedPhotos = { photos: [], failures: [] };
  const encode = (photo: LabelledPhoto) =>
    cachedBag(engine, photo.path, engine.cacheDir).then(
      (bag) => ({ ...photo, bag }),
      (error) => ({ path: photo.path, error: toErrorRecord(error) }),
    );
  const pending = new Pending();
  try {
    for await (const outcome of mapAhead(photos, engine.inFlight + 2, (photo) => pending.add(encode(photo)))) {
      if ("bag" in outcome) result.photos.push(outcome);
      else result.failures.push(outcome);
      onPhoto?.();
    }
  } finally {
    // If `onPhoto` threw, a photo still being decoded would start a thread after the engine had closed.
    await pending.settled();
  }
  return result;
}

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
