import { EMBEDDABLE_FORMATS } from "../../base/exif/edit.js";
import type { Metadata } from "../../base/exif/metadata.js";
import type { SkippedFile } from "./changes.js";
import { isCameraRaw, type Place, type Role } from "./read/sidecars.js";

export const APPLICATIONS = [
  "lightroom",
  "capture-one",
  "darktable",
  "digikam",
  "digikam-compatible",
  "immich",
  "photoprism",
] as const;
export type Application = (typeof APPLICATIONS)[number];

interface ApplicationTraits {
  /** The sidecar names that it may read. A new sidecar gets the first, and all that exist are kept current. */
  sidecars: Role[];
  /** It reads IMG.xmp only once or only by a setting, so that name alone does not do. */
  needsLongName?: boolean;
  sidecarsForRawOnly?: boolean;
  /** It records the owner's edits in TagsList, so a removal shows only if our keyword was there. */
  needsTagsList?: boolean;
  /** What it makes of the slash in AC/DC, which TagsList would take for two levels. The default is digiKam's. */
  slash?: string;
  /** It reads a sidecar's dc:subject only as an ordered list. */
  needsSequence?: boolean;
  /** It rereads a photo only when its modification time has changed. */
  needsNewTime?: boolean;
  /** What the owner must do for it to show what was written. */
  advice: string[];
}

const DIGIKAM_REREAD =
  'In digiKam, turn on "Read from sidecar files" (Settings > Configure digiKam > Metadata > Sidecars), then choose ' +
  "Album > Reread Metadata From Files.";
const DIGIKAM_NAMES = '"Sidecar file names are compatible with commercial programs"';

export const APPLICATION_TRAITS: Record<Application, ApplicationTraits> = {
  lightroom: {
    sidecars: ["stem"],
    sidecarsForRawOnly: true,
    advice: ["In Lightroom, select the photos and choose Metadata > Read Metadata from Files."],
  },
  "capture-one": {
    sidecars: ["stem"],
    advice: ["In Capture One, select the photos and choose Image > Load Metadata."],
  },
  darktable: {
    sidecars: ["long", "stem", "version"],
    needsLongName: true,
    advice: [
      "darktable does not reread the photos that it already has, and would save over these keywords. Before you edit " +
        'them, add the folder to its library again, with "select only new pictures" off.',
      'Or turn on "look for updated XMP files on startup" in its preferences, under storage, and start it again.',
    ],
  },
  digikam: {
    sidecars: ["long", "stem"],
    needsLongName: true,
    needsTagsList: true,
    advice: [DIGIKAM_REREAD, `If ${DIGIKAM_NAMES} is on there, write --for digikam-compatible instead.`],
  },
  "digikam-compatible": {
    sidecars: ["stem"],
    needsTagsList: true,
    advice: [DIGIKAM_REREAD, `If ${DIGIKAM_NAMES} is off there, write --for digikam instead.`],
  },
  immich: {
    sidecars: ["long", "stem"],
    needsTagsList: true,
    slash: "|",
    advice: [
      "In Immich, run the Sidecar metadata job: Discover for new sidecars, and Sync for changed ones. Tags show once " +
        "they are turned on in the account's settings, under Features.",
    ],
  },
  photoprism: {
    sidecars: ["long", "stem"],
    needsSequence: true,
    needsNewTime: true,
    advice: [
      "In PhotoPrism, index the folder again.",
      "Before mid-2026 it does not read the keywords in sidecars that were written for another application. If they " +
        "do not show, run fewtags undo on the folder, and then this command again.",
    ],
  },
};

const EMBEDDABLE_NAME = /\.(jpe?g|jpe|jfif|tiff?|png|dng|hei[cf]|hif|avif)$/i;

/** Which of a photo's files to write for an application, or why none will do. `metadata` is the photo's, if read. */
export function targetsOf(
  application: Application,
  places: readonly Place[],
  embed: boolean,
  metadata?: Metadata,
): Role[] | SkippedFile {
  const { sidecars, needsLongName, sidecarsForRawOnly } = APPLICATION_TRAITS[application];
  const [{ photo }] = places;
  const named = sidecars.flatMap((role) => places.filter((place) => place.role === role));
  const isIgnored = sidecarsForRawOnly && !isCameraRaw(photo);
  const usable = isIgnored ? [] : named.filter((place) => place.photo === photo);
  const roles = usable.flatMap(({ role, status }) => (status ? role : []));
  const embeddable = EMBEDDABLE_NAME.test(photo) && (!metadata || metadata.type in EMBEDDABLE_FORMATS);
  // A sidecar's field would hide the embedded one, so one that is there gets the keywords too.
  if (embed && embeddable) return ["photo", ...roles];
  // Where the owner kept only a duplicate, a sidecar for the original would bring that back.
  const isReached = roles.some((role) => !needsLongName || role !== "stem");
  if (usable.length > 0) return isReached ? roles : [usable[0].role, ...roles];
  const cause = isIgnored ? "sidecar-ignored" : "sidecar-shared";
  return { status: "skipped", photo, file: named[0].path, cause, embeddable };
}
