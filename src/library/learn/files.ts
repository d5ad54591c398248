import { digestOf } from "../../base/digest.js";
import { FewtagsError } from "../../base/errors.js";
import type { Catalogue } from "../catalogue/catalogue.js";
import type { CataloguedPhoto } from "../catalogue/records.js";
import { RELEASE } from "../context/settings.js";
import type { Finding } from "../keywords/changes.js";
import { noticeRemovals, readOwnerKeywords } from "../keywords/read/owner.js";
import { Sidecars, stampsOf } from "../keywords/read/sidecars.js";
import type { Checkpoint } from "./probe.js";

const PURPOSE = "owner-keywords";

/**
 * Gives the owner's keywords for photos in folders, and throws for one whose files cannot be read. ExifTool is slow,
 * so what it found is kept, after a digest of everything that decided it, as the photo's visit.
 */
export function fileKeywords(catalogue: Catalogue, read = readOwnerKeywords) {
  const { journal } = catalogue;
  const [sidecars, roots] = [new Sidecars(), journal.roots()];
  return async (photo: CataloguedPhoto): Promise<string[][]> => {
    const places = await sidecars.placesOf(photo.path);
    if (!places[0].status) throw new FewtagsError("FILE_NOT_FOUND", `there is no file at ${photo.path}`);
    const tags = photo.tags.map(({ name, parents }) => [name, parents]);
    const digest = digestOf([RELEASE, stampsOf(places), roots, journal.of(photo.fingerprint), tags]);
    const known = journal.visit(photo.id, PURPOSE);
    if (known?.startsWith(digest)) return JSON.parse(known.slice(digest.length));
    const paths = await read(catalogue, photo);
    journal.saveVisit(photo.id, PURPOSE, digest + JSON.stringify(paths));
    return paths;
  };
}

/** Records as rejected those of our keywords that the owner has since removed from their files. */
export async function noticeAllRemovals(
  catalogue: Catalogue,
  ids: readonly number[],
  pause: Checkpoint,
  signal?: AbortSignal,
): Promise<Finding[]> {
  // It waits on the disk for each photo that we wrote to, but would pass over a long run of others in one breath.
  const written: number[] = [];
  const sql = `SELECT 1 FROM photos JOIN pictures ON pictures.id = picture JOIN journal USING (fingerprint)
    WHERE photos.id = ? LIMIT 1`;
  for (const id of ids) {
    if (catalogue.database.value(sql, id)) written.push(id);
    await pause();
  }
  return noticeRemovals(catalogue, catalogue.photos.readable(written), signal);
}
