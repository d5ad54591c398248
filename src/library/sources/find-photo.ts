import { FewtagsError } from "../../base/errors.js";
import { fingerprintOf } from "../../tagger/decode/fingerprint/fingerprint.js";
import type { Catalogue } from "../catalogue/catalogue.js";
import type { CataloguedPhoto } from "../catalogue/records.js";
import { findPlace } from "./folders.js";

/** By its id or its path. */
export async function findPhoto(catalogue: Catalogue, photo: number | string) {
  const place = typeof photo === "string" ? await findPlace(catalogue, photo) : undefined;
  const id = typeof photo === "number" ? photo : place && catalogue.photos.at(place.source.id, place.prefix);
  return id === undefined ? undefined : catalogue.photos.get(id);
}

/** A verdict is for the picture that the owner sees at a path. One that cannot be read now is taken to be as it was. */
export async function currentPhoto(catalogue: Catalogue, given: number | string): Promise<CataloguedPhoto> {
  const photo = await findPhoto(catalogue, given);
  if (photo?.status !== "ok") throw new FewtagsError("FILE_NOT_FOUND", `${given} is not a photo in the catalogue`);
  const isFile = typeof given === "string" && photo.source.kind === "folder";
  if (!isFile || (await fingerprintOf(photo.path).catch(() => photo.fingerprint)) === photo.fingerprint) return photo;
  throw new FewtagsError(
    "FILE_NOT_FOUND",
    `${given} holds another picture than when it was indexed; run fewtags index first`,
  );
}
