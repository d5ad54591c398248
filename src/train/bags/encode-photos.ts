import { mapAhead, Pending } from "../../base/concurrency.js";
import { type ErrorRecord, toErrorRecord } from "../../base/errors.js";
import type { Engine } from "../../tagger/engine.js";
import type { LabelledPhoto } from "../datasets/dataset.js";
import { cachedBag } from "./bag-cache.js";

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
