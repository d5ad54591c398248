import { existsSync } from "node:fs";
import { ExifDateTime, ExifTool } from "exiftool-vendored";
import { afterAll } from "vitest";

// The library that Immich reads with, and its options. Its geo-tz is replaced by ExifTool's own table of places.
const tool = new ExifTool({
  maxProcs: 1,
  defaultVideosToUTC: true,
  backfillTimezones: true,
  inferTimezoneFromDatestamps: true,
  inferTimezoneFromTimeStamp: true,
  useMWG: true,
  geolocation: true,
});
afterAll(() => tool.end());

const DATES =
  "SubSecDateTimeOriginal SubSecCreateDate DateTimeOriginal CreationDate CreateDate MediaCreateDate DateTimeCreated GPSDateTime DateTimeUTC SonyDateTime2".split(
    " ",
  );
const dateIn = (tags) => DATES.map((name) => tags[name]).find((value) => value instanceof ExifDateTime);

/** A model of what Immich shows of a photo besides its tags: any value in `IMG.jpg.xmp` replaces the photo's. */
export async function shownByImmich(photo) {
  const embedded = { ...(await tool.read(photo)) };
  const sidecar = existsSync(`${photo}.xmp`) ? await tool.read(`${photo}.xmp`) : {};
  if (dateIn(sidecar)) for (const name of [...DATES, "zone"]) delete embedded[name];
  if (/\.(hei[cf]|avif)$/i.test(photo)) embedded.Orientation = [1, 8, 3, 6][embedded.Rotation];
  const tags = { ...embedded, ...sidecar };
  const date = dateIn(tags);
  return {
    taken: date?.toDateTime().setZone("UTC", { keepLocalTime: !date.hasZone }).toISO(),
    zone: tags.zone,
    place: [tags.GPSLatitude, tags.GPSLongitude].map((degrees) => Number(degrees).toFixed(6)),
    size: tags.ImageSize,
    orientation: tags.Orientation,
    camera: [tags.Make, tags.Model, tags.LensID ?? tags.LensType ?? tags.LensSpec ?? tags.LensModel],
    exposure: [tags.ISO, tags.ExposureTime, tags.FNumber, tags.FocalLength],
    colour: [tags.ColorSpace, tags.BitsPerSample],
    description: String(tags.ImageDescription || tags.Description || "").trim(),
    rating: tags.Rating,
    projection: tags.ProjectionType,
    faces: tags.RegionInfo,
  };
}
