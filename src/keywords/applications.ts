import { NAMES } from "../exif/edit.js";
import type { Metadata } from "../exif/metadata.js";
import type { SkippedFile } from "./changes.js";
import { isCameraRaw, type Place, type Role } from "./sidecars.js";

export const APPLICATIONS = ["lightroom", "capture-one", "darktable", "digikam", "immich", "photoprism"] as const;
export type Application = (typeof APPLICATIONS)[number];

interface Habits {
  /** The sidecar names that it reads. A new sidecar gets the first. */
  sidecars: Role[];
  /** Which of two sidecars it reads depends on its settings, so both are kept current. */
  readsEither?: boolean;
  sidecarsForRawOnly?: boolean;
  /** It records the owner's edits in TagsList, so a removal shows only if our keyword was there. */
  needsTagsList?: boolean;
  /** It rereads a photo only when its modification time has changed. */
  needsNewTime?: boolean;
}

export const HABITS: Record<Application, Habits> = {
  lightroom: { sidecars: ["stem"], sidecarsForRawOnly: true },
  "capture-one": { sidecars: ["stem"] },
  darktable: { sidecars: ["long", "stem"] },
  digikam: { sidecars: ["long", "stem"], readsEither: true, needsTagsList: true },
  immich: { sidecars: ["long", "stem"], needsTagsList: true },
  photoprism: { sidecars: ["long", "stem"], readsEither: true, needsNewTime: true },
};

const EMBEDDABLE_NAME = /\.(jpe?g|jpe|jfif|tiff?|png|dng|hei[cf]|hif|avif)$/i;

/** Which of a photo's files to write for an application, or why none will do. `metadata` is the photo's, if read. */
export function targetsOf(
  application: Application,
  places: readonly Place[],
  embed: boolean,
  metadata?: Metadata,
): Role[] | SkippedFile {
  const { sidecars, readsEither, sidecarsForRawOnly } = HABITS[application];
  const [{ photo }] = places;
  const named = sidecars.map((role) => places.find((place) => place.role === role) as Place);
  const isIgnored = sidecarsForRawOnly && !isCameraRaw(photo);
  const usable = isIgnored ? [] : named.filter((place) => place.photo === photo);
  const existing = usable.filter(({ status }) => status).slice(0, readsEither ? 2 : 1);
  const roles = existing.map(({ role }) => role);
  const embeddable = EMBEDDABLE_NAME.test(photo) && (!metadata || metadata.type in NAMES);
  // A sidecar's field would hide the embedded one, so one that is there gets the keywords too.
  if (embed && embeddable) return ["photo", ...roles];
  if (usable.length > 0) return roles.length > 0 ? roles : [usable[0].role];
  const cause = isIgnored ? "sidecar-ignored" : "sidecar-shared";
  return { status: "skipped", photo, file: named[0].path, cause, embeddable };
}
