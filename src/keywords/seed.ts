import type { Seed } from "../exif/edit.js";
import { TAG_OF } from "../exif/metadata.js";
import { isCameraRaw } from "./sidecars.js";
import type { Survey, Surveyed } from "./survey.js";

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
  "xmp:CreateDate": "CreateDate",
  "xmp:ModifyDate": "ModifyDate",
};
/** Where a file's XMP disagrees with its Exif on these, applications believe Exif, but a sidecar over both. */
const OVER_XMP = [
  "-XMP-exif:DateTimeOriginal<EXIF:DateTimeOriginal",
  "-XMP-exif:DateTimeOriginal<Composite:SubSecDateTimeOriginal",
  "-XMP-tiff:Orientation<IFD0:Orientation",
];

const copying = (group: string, names: Record<string, string>) =>
  Object.entries(names).map(([to, from]) => `-XMP-${to}<${group}:${from}`);
const groups = (names: string) => names.split(" ").map((name) => `-XMP-${name}:all<XMP-${name}:all`);
const LEFT_OUT = [...Object.values(TAG_OF), "XMP-xmp:Thumbnails", "XMP-photoshop:DocumentAncestors"].map(
  (tag) => `--${tag}`,
);

/** What a new sidecar must hold besides keywords, for an application to see all that it saw without one. */
export function seedsOf({ files: [photo], about, own }: Survey, file: Surveyed): Seed[] {
  const embedded = [
    ...copying("EXIF", FROM_EXIF),
    ...copying("IPTC", FROM_IPTC),
    // In any other file, Camera Raw's settings may have been applied already.
    ...groups(isCameraRaw(photo.photo) ? `${DESCRIPTIVE} crs` : DESCRIPTIVE),
    ...OVER_XMP,
  ];
  // The second of a pair is read through the first's sidecar until it has its own.
  const shared = about.find((other) => other.role === "stem" && other.photo !== file.photo && !own.includes(other));
  const seeds = [
    { ...photo, path: photo.photo, tags: [...embedded, ...LEFT_OUT] },
    ...(shared && !shared.record.seed
      ? [{ ...shared, tags: [...groups(DESCRIPTIVE), ...LEFT_OUT, "--XMP-tiff:all", "--SidecarForExtension"] }]
      : []),
  ];
  return seeds.flatMap(({ path, metadata, tags }) => (metadata ? [{ path, metadata, tags }] : []));
}
