import type { Seed } from "../exif/edit.js";
import { TAG_OF } from "../exif/metadata.js";
import { OTHER_TAGS } from "../exif/other-fields.js";
import type { FileRecord } from "./record.js";
import { isCameraRaw } from "./sidecars.js";
import type { Survey, Surveyed } from "./survey.js";

/** Goes up when a new sidecar would hold something else, or go elsewhere. Every photo is then looked at again. */
export const SEED_RULES = 2;

/** What describes a photo. Depth maps, thumbnails and the history of an export's making belong to the file alone. */
const DESCRIPTIVE =
  "dc xmp xmpRights xmpDM photoshop iptcCore iptcExt plus lr digiKam mwg-rs mwg-coll MP microsoft acdsee mediapro exif exifEX tiff aux GPano";

/** digiKam takes the absence of these from a sidecar to mean that they were deleted from Exif or IPTC too. */
const FROM_IPTC = {
  "dc:Title": "ObjectName",
  "dc:Description": "Caption-Abstract",
  "dc:Creator": "By-line",
  "dc:Rights": "CopyrightNotice",
  "photoshop:Headline": "Headline",
  "photoshop:Credit": "Credit",
  "photoshop:Source": "Source",
  "photoshop:City": "City",
  "photoshop:State": "Province-State",
  "photoshop:Country": "Country-PrimaryLocationName",
  "photoshop:Instructions": "SpecialInstructions",
  "iptcCore:Location": "Sub-location",
  "iptcCore:CountryCode": "Country-PrimaryLocationCode",
};
const FROM_EXIF = {
  "dc:Description": "ImageDescription",
  "dc:Creator": "Artist",
  "dc:Rights": "Copyright",
  "xmp:Rating": "Rating",
};
/**
 * Given any date in a sidecar, Immich drops the time zone that it had worked out from the photo, by its place or its
 * maker's notes. Every application falls back on the camera's date, so these are copied only where there is none.
 */
const DATES =
  "exif:DateTimeOriginal exif:DateTimeDigitized exif:GPSDateTime photoshop:DateCreated xmp:CreateDate xmp:ModifyDate xmp:MetadataDate tiff:DateTime"
    .split(" ")
    .map((tag) => `--XMP-${tag}`);
/** Where a file's XMP disagrees with its Exif on this, applications believe Exif, but a sidecar over both. */
const ORIENTATION = "-XMP-tiff:Orientation<IFD0:Orientation";

const copying = (group: string, names: Record<string, string>) =>
  Object.entries(names).map(([to, from]) => `-XMP-${to}<${group}:${from}`);
const groups = (names: string) => names.split(" ").map((name) => `-XMP-${name}:all<XMP-${name}:all`);
const LEFT_OUT = [...Object.values(TAG_OF), ...OTHER_TAGS, "XMP-xmp:Thumbnails", "XMP-photoshop:DocumentAncestors"].map(
  (tag) => `--${tag}`,
);

/** What a new sidecar must hold besides keywords, for an application to see all that it saw without one. */
export function seedsOf({ files: [photo], about }: Survey, file: Surveyed): Seed[] {
  const embedded = [
    ...copying("EXIF", FROM_EXIF),
    ...copying("IPTC", FROM_IPTC),
    // In any other file, Camera Raw's settings may have been applied already.
    ...groups(isCameraRaw(photo.photo) ? `${DESCRIPTIVE} crs` : DESCRIPTIVE),
    ORIENTATION,
    ...(photo.metadata?.hasCameraDate ? DATES : []),
  ];
  // A photo is read through IMG.xmp until it has a sidecar with the long name, even if that is its twin's.
  const shared = about.find((other) => other.role === "stem" && other.path !== file.path);
  const twins = shared?.photo === file.photo ? [] : ["--XMP-tiff:all"];
  const seeds = [
    { ...photo, path: photo.photo, tags: [...embedded, ...LEFT_OUT] },
    ...(shared && !shared.record.seed
      ? [{ ...shared, tags: [...groups(DESCRIPTIVE), ...LEFT_OUT, ...twins, "--SidecarForExtension"] }]
      : []),
  ];
  return seeds.flatMap(({ path, metadata, tags }) => (metadata ? [{ path, metadata, tags }] : []));
}

/** Has a sidecar that was seeded by earlier rules seeded again, as if its photo had changed. */
export function renewSeed(file: Surveyed, next: FileRecord): void {
  const { seed, seedRules } = file.record;
  if (seed && seedRules !== SEED_RULES) file.record = { ...file.record, seed: { ...seed, from: "" } };
  if (next.keywords.length > 0 && (seed || !file.metadata)) next.seedRules = SEED_RULES;
}
