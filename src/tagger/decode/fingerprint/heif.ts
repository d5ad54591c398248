import { createHash } from "node:crypto";
import { boxesIn } from "./boxes.js";
import { lengthOf, type Outline } from "./outline.js";
import { type Reader, type Span, uintAt } from "./reader.js";
import { exifOrientation } from "./tiff.js";

const METADATA_ITEMS = ["Exif", "mime", "uri "];
const CODING_PROPERTIES = ["hvcC", "av1C", "avcC", "vvcC", "ispe", "pixi", "auxC", "clap", "irot", "imir"];
const MAX_EXTENTS = 100_000;

/** Reads the fields of a full box in turn. */
async function fieldsOf(file: Reader, span: Span) {
  const bytes = await file.readSpan(span);
  let at = 4;
  const next = (length: number) => {
    at += length;
    return uintAt(bytes, at - length, length);
  };
  return { version: bytes.readUInt8(0), flags: bytes.readUInt8(3), next };
}

async function childrenOf(file: Reader, span: Span): Promise<Map<string, Span>> {
  const children = new Map<string, Span>();
  for await (const box of boxesIn(file, span)) children.set(box.type, box.span);
  return children;
}

/** HEIC and AVIF (ISO 23008-12), whose Exif and XMP lie among the pictures in mdat. Undefined for a film. */
export async function outlineHeif(file: Reader): Promise<Outline | undefined> {
  for await (const { type, span } of boxesIn(file)) {
    if (type === "moof") return;
    if (type !== "meta") continue;
    const meta = await childrenOf(file, [span[0] + 4, span[1]]);
    const [pitm, iinf, iloc, iprp] = ["pitm", "iinf", "iloc", "iprp"].map((name) => meta.get(name));
    if (!pitm || !iinf || !iloc || !iprp) return;
    const { version, next } = await fieldsOf(file, pitm);
    const primary = next(version ? 4 : 2);
    const extents = await extentsOf(file, iloc, meta.get("idat")?.[0] ?? 0);
    const properties = await propertiesOf(file, iprp);
    const thumbnails = await thumbnailsOf(file, meta.get("iref"));
    const outline: Outline = { format: "heif", headers: [], payload: [] };
    // Exif's orientation applies only where the container gives none.
    const isTurned = properties.get(primary)?.some((property) => /^(irot|imir)/.test(property));
    for (const [id, itemType] of await typesOf(file, iinf)) {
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

async function typesOf(file: Reader, [start, end]: Span): Promise<Map<number, string>> {
  const types = new Map<number, string>();
  const countBytes = (await file.read(start, 1))[0] ? 4 : 2;
  for await (const { span } of boxesIn(file, [start + 4 + countBytes, end])) {
    const entry = await file.read(span[0], 14);
    const idBytes = entry[0] > 2 ? 4 : 2;
    types.set(uintAt(entry, 4, idBytes), entry.toString("latin1", 6 + idBytes, 10 + idBytes));
  }
  return types;
}

async function extentsOf(file: Reader, iloc: Span, idat: number): Promise<Map<number, Span[]>> {
  const { version, next } = await fieldsOf(file, iloc);
  const sizes = next(2);
  const [offsetBytes, lengthBytes, baseBytes, indexBytes] = [12, 8, 4, 0].map((shift) => (sizes >> shift) & 15);
  const idBytes = version < 2 ? 2 : 4;
  const extents = new Map<number, Span[]>();
  for (let items = next(idBytes), total = 0; items > 0; items--) {
    const id = next(idBytes);
    const origin = version > 0 && (next(2) & 15) === 1 ? idat : 0;
    next(2);
    const base = origin + next(baseBytes);
    const count = next(2);
    total += count;
    // Fields may be of no length, so running out of bytes would not end this.
    if (total > MAX_EXTENTS) throw new RangeError("too many extents");
    const spans = Array.from({ length: count }, (): Span => {
      if (version > 0) next(indexBytes);
      const start = base + next(offsetBytes);
      return [start, start + next(lengthBytes)];
    });
    extents.set(id, spans);
  }
  return extents;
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
  const { version, flags, next } = await fieldsOf(file, ipma);
  const properties = new Map<number, string[]>();
  for (let items = next(4); items > 0; items--) {
    const id = next(version ? 4 : 2);
    const own = Array.from({ length: next(1) }, () => all[flags & 1 ? next(2) & 0x7fff : next(1) & 0x7f]);
    properties.set(id, own.filter(Boolean));
  }
  return properties;
}

async function thumbnailsOf(file: Reader, iref?: Span): Promise<Set<number>> {
  const thumbnails = new Set<number>();
  if (!iref) return thumbnails;
  const idBytes = (await file.read(iref[0], 1))[0] ? 4 : 2;
  for await (const { type, span } of boxesIn(file, [iref[0] + 4, iref[1]])) {
    if (type === "thmb") thumbnails.add(uintAt(await file.read(span[0], idBytes), 0, idBytes));
  }
  return thumbnails;
}
