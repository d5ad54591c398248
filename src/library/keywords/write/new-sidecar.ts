import type { Seed } from "../../../base/exif/edit.js";
import { digestOfRest, type Fact, TAG_OF } from "../../../base/exif/metadata.js";
import { OTHER_TAGS } from "../../../base/exif/other-fields.js";
import type { Application } from "../applications.js";
import { isCameraRaw } from "../read/sidecars.js";
import type { Survey, Surveyed } from "../read/surveyed.js";
import type { FileRecord } from "../record/record.js";

/** Goes up when a new sidecar would hold something else, or go elsewhere. Every photo is then looked at again. */
export const SEED_RULES = 2;

/** What describes a photo. Depth maps, thumbnails and the history of an export's making belong to the file alone. */
const DESCRIPTIVE =
  "dc xmp xmpRights xmpDM photoshop iptcCore iptcExt plus lr digiKam mwg-rs mwg-coll mwg-kw MP microsoft acdsee acdsee-rs mediapro expressionmedia photomech cc dwc exif exifEX tiff aux GPano";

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
  "photoshop:Urgency": "Urgency",
  "photoshop:Category": "Category",
  "photoshop:SupplementalCategories": "SupplementalCategories",
  "photoshop:AuthorsPosition": "By-lineTitle",
  "photoshop:TransmissionReference": "OriginalTransmissionReference",
  "photoshop:CaptionWriter": "Writer-Editor",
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
 * Applications believe a sidecar over the photo, but the photo's Exif over its own XMP, which is often stale. So XMP
 * that repeats one of these facts is left out, and they go on reading the photo. Given any date at all in a sidecar,
 * Immich would drop the time zone that it had worked out from the photo's place or its maker's notes.
 */
const REPEATING: Record<Fact, string> = {
  date: "exif:DateTime* exif:GPSDateTime photoshop:DateCreated xmp:*Date tiff:DateTime",
  place: "exif:GPS*",
  camera:
    "tiff:Make tiff:Model exif:ISO exif:ExposureTime exif:FNumber exif:FocalLength exifEX:RecommendedExposureIndex exifEX:StandardOutputSensitivity",
  lens: "aux:Lens* exifEX:Lens*",
  caption: "tiff:ImageDescription",
};
/** These are of the pixels, which may have been resized or converted since. */
const OF_PIXELS = "tiff:ImageWidth tiff:ImageHeight tiff:BitsPerSample exif:ExifImage* exif:ColorSpace";
/** A date that only XMP has is copied, and then Immich needs the place beside it to find the same zone. */
const PLACE = ["GPSLatitude", "GPSLongitude"].map((name) => `-XMP-exif:${name}<Composite:${name}`);
/** The number of a lens means nothing without its maker. */
const MAKE = "-XMP-tiff:Make<IFD0:Make";
/** Where a file's XMP disagrees with its Exif on this, applications believe Exif, but a sidecar over both. */
const ORIENTATION = "-XMP-tiff:Orientation<IFD0:Orientation";

/** A tag's value after a statement of Perl, in ExifTool's notation. */
const computed = (tag: string, perl: string) => `\${${tag};${perl}}`;
/** Most cameras leave it blank. */
const COMMENT = computed("EXIF:UserComment", "undef $_ unless /\\S/");

const copying = (group: string, names: Record<string, string>) =>
  Object.entries(names).map(([to, from]) => `-XMP-${to}<${group}:${from}`);
const groups = (names: string) => names.split(" ").map((name) => `-XMP-${name}:all<XMP-${name}:all`);
const leavingOut = (names: string) => names.split(" ").map((name) => `--XMP-${name}`);
const LEFT_OUT = [...Object.values(TAG_OF), ...OTHER_TAGS, "XMP-xmp:Thumbnails", "XMP-photoshop:DocumentAncestors"].map(
  (tag) => `--${tag}`,
);

/** darktable forgets these too when it reads a sidecar. Other applications would show them where they had not. */
const FOR_DARKTABLE = [
  "-XMP-dc:Creator<Canon:OwnerName",
  "-XMP-dc:Creator<IPTC:Contact",
  "-XMP-dc:Creator<IPTC:Writer-Editor",
  `-XMP-xmp:Rating<${computed("IFD0:RatingPercent", "$_ = int($_ / 20)")}`,
];

/** What a new sidecar must hold besides keywords, for an application to see all that it saw without one. */
export function seedsOf({ files, about }: Survey, file: Surveyed): Seed[] {
  const [photo] = files;
  const { facts = new Set<Fact>(), type = "", rest } = photo.metadata ?? {};
  const isForDarktable = file.record.readers?.includes("darktable");
  const hasTwin = file.role === "stem" && files.some((other) => other.photo !== file.photo);
  // Of two values for one tag, the later is kept.
  const embedded = [
    ...(isForDarktable ? FOR_DARKTABLE : []),
    ...copying("EXIF", FROM_EXIF),
    `-XMP-exif:UserComment<${COMMENT}`,
    ...(isForDarktable ? [`-XMP-dc:Description<${COMMENT}`] : []),
    ...copying("IPTC", FROM_IPTC),
    // In any other file, Camera Raw's settings may have been applied already.
    ...groups(isCameraRaw(photo.photo) ? `${DESCRIPTIVE} crs` : DESCRIPTIVE),
    // HEIF is turned by its container whatever Exif says, and a twin that reads this sidecar may be upright already.
    ...(hasTwin || /^(HEI[CF]|AVIF)$/.test(type) ? leavingOut("tiff:Orientation") : [ORIENTATION]),
    ...leavingOut([OF_PIXELS, ...[...facts].map((fact) => REPEATING[fact])].join(" ")),
    ...(!facts.has("date") && [...(rest?.keys() ?? [])].some((tag) => /^XMP.*Date/.test(tag)) ? PLACE : []),
    ...(!facts.has("lens") && rest?.has("XMP-aux:LensID") ? [MAKE] : []),
  ];
  // A photo is read through IMG.xmp until it has a sidecar with the long name, even if that is its twin's.
  const shared = about.find((other) => other.role === "stem" && other.path !== file.path);
  const twins = shared?.photo === file.photo ? [] : ["--XMP-tiff:all"];
  const isOwners = shared?.metadata && shared.record.seed?.digest !== digestOfRest(shared.metadata);
  const seeds = [
    { ...photo, path: photo.photo, tags: [...embedded, ...LEFT_OUT] },
    ...(isOwners
      ? [{ ...shared, tags: [...groups(DESCRIPTIVE), ...LEFT_OUT, ...twins, "--SidecarForExtension"] }]
      : []),
  ];
  return seeds.flatMap(({ path, metadata, tags }) => (metadata ? [{ path, metadata, tags }] : []));
}

/**
 * Notes in a file's record, and in its `next`, whom a sidecar of ours is seeded for. One that was seeded by earlier
 * rules, or for other applications only, is to be seeded again, as if its photo had changed.
 */
export function renewSeed(file: Surveyed, next: FileRecord, application: Application): void {
  const { seed, seedRules, readers = [] } = file.record;
  if (next.keywords.length === 0 || (file.metadata && !seed)) return;
  if (seedRules === SEED_RULES && readers.includes(application)) return;
  const renewed = { seedRules: SEED_RULES, readers: [...new Set([...readers, application])] };
  Object.assign(next, renewed);
  file.record = { ...file.record, ...renewed, seed: seed && { ...seed, from: "" } };
}
