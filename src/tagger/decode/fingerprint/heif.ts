import { createHash } from "node:crypto";
import { associationsOf, itemExtentsOf, itemTypesOf, primaryItemOf, thumbnailItemsOf } from "../containers/heif.js";
import { boxesIn, listBoxes } from "../containers/iso-boxes.js";
import type { Reader, Span } from "../containers/reader.js";
import { exifOrientation } from "../containers/tiff.js";
import { lengthOf, type Outline } from "./outline.js";

const METADATA_ITEMS = ["Exif", "mime", "uri "];
const CODING_PROPERTIES = ["hvcC", "av1C", "avcC", "vvcC", "ispe", "pixi", "auxC", "clap", "irot", "imir"];

async function childrenOf(file: Reader, parent: Span): Promise<Map<string, Span>> {
  return new Map((await listBoxes(file, parent)).map(({ type, span }) => [type, span]));
}

/** HEIC and AVIF, whose Exif and XMP lie among the pictures in mdat. Undefined for a video. */
export async function outlineHeif(file: Reader): Promise<Outline | undefined> {
  for await (const { type, span } of boxesIn(file)) {
    if (type === "moof") return;
    if (type !== "meta") continue;
    const meta = await childrenOf(file, [span[0] + 4, span[1]]);
    const [pitm, iinf, iloc, iprp] = ["pitm", "iinf", "iloc", "iprp"].map((name) => meta.get(name));
    if (!pitm || !iinf || !iloc || !iprp) return;
    const primary = primaryItemOf(await file.readSpan(pitm));
    const extents = await itemExtentsOf(file, iloc, meta.get("idat")?.[0] ?? 0);
    const properties = await propertiesOf(file, iprp);
    const thumbnails = await thumbnailItemsOf(file, meta.get("iref"));
    const outline: Outline = { format: "heif", headers: [], payload: [] };
    // Exif's orientation applies only where the container gives none.
    const isTurned = properties.get(primary)?.some((property) => /^(irot|imir)/.test(property));
    for (const [id, itemType] of await itemTypesOf(file, iinf)) {
      const spans = extents.get(id) ?? [];
      if (itemType === "Exif" && !isTurned && lengthOf(spans) > 4) {
        const skipped = await file.read(spans[0][0], 4);
        outline.orientation ??= await exifOrientation(file, spans[0][0] + 4 + skipped.readUInt32BE(0));
      }
      if (METADATA_ITEMS.includes(itemType) || thumbnails.has(id)) continue;
      outline.headers.push([itemType, id === primary, lengthOf(spans), properties.get(id) ?? []].join());
      for (const extent of spans) outline.payload.push(extent);
    }
    return outline;
  }
}

/** Each item's coding properties, as a type and a hash. A turn of no degrees is like none. */
async function propertiesOf(file: Reader, iprp: Span): Promise<Map<number, string[]>> {
  const children = await childrenOf(file, iprp);
  const [ipco, ipma] = [children.get("ipco"), children.get("ipma")];
  if (!ipco || !ipma) throw new RangeError("the items have no properties");
  // Properties are numbered from 1.
  const all = [""];
  for await (const { type, span } of boxesIn(file, ipco)) {
    const bytes = CODING_PROPERTIES.includes(type) ? await file.readSpan(span) : undefined;
    const counts = bytes && !(type === "irot" && (bytes[0] & 3) === 0);
    all.push(counts ? type + createHash("sha256").update(bytes).digest("hex").slice(0, 16) : "");
  }
  const properties = new Map<number, string[]>();
  for (const [id, places] of associationsOf(await file.readSpan(ipma))) {
    properties.set(id, places.map((place) => all[place]).filter(Boolean));
  }
  return properties;
}
