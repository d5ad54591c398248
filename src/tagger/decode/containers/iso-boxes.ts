import type { ColourCodes } from "../formats/colour.js";
import type { Size } from "../picture.js";
import type { Reader } from "../source.js";

/** A box of the ISO base media format, which AVIF and JPEG XL are made of: its type, and where its content lies. */
interface IsoBox {
  type: string;
  start: number;
  end: number;
}

/** Bounds the work that a damaged file can ask for. */
const MAX_BOXES = 256;
const MAX_ASSOCIATION_BYTES = 65_536;

export async function boxesIn(read: Reader, start: number, end: number, most = MAX_BOXES): Promise<IsoBox[]> {
  const boxes: IsoBox[] = [];
  for (let at = start; at + 8 <= end && boxes.length < most; ) {
    const head = Buffer.concat([await read(at, 16)], 16);
    // A size of 1 says that a longer one follows, and 0 that the box runs to the end.
    const isLong = head.readUInt32BE() === 1;
    const size = (isLong ? Number(head.readBigUInt64BE(8)) : head.readUInt32BE()) || end - at;
    boxes.push({ type: head.toString("latin1", 4, 8), start: at + (isLong ? 16 : 8), end: Math.min(at + size, end) });
    at += size;
  }
  return boxes;
}

const named = (boxes: IsoBox[], type: string) => boxes.find((box) => box.type === type);

/** The boxes that describe the items of a HEIC or AVIF. */
async function itemBoxesIn(read: Reader, size: number) {
  const within = async (box?: IsoBox, skip = 0) => (box ? boxesIn(read, box.start + skip, box.end) : []);
  const meta = await within(named(await boxesIn(read, 0, size), "meta"), 4);
  const group = await within(named(meta, "iprp"));
  return { meta, group, properties: await within(named(group, "ipco")) };
}

/** The size of a HEIC's largest item, as stored: the main picture, of which the others are tiles or small copies. */
export async function largestExtentOf(read: Reader, size: number): Promise<Size> {
  let largest = { width: 0, height: 0 };
  for (const { type, start } of (await itemBoxesIn(read, size)).properties) {
    if (type !== "ispe") continue;
    const extent = await read(start + 4, 8);
    const [width, height] = [extent.readUInt32BE(), extent.readUInt32BE(4)];
    if (width * height > largest.width * largest.height) largest = { width, height };
  }
  return largest;
}

/** The `nclx` colour description of an AVIF's main picture, which libvips neither applies nor reports. */
export async function colourCodesOf(read: Reader, size: number): Promise<ColourCodes | undefined> {
  const content = async (box: IsoBox | undefined, most: number) =>
    Buffer.concat(box ? [await read(box.start, Math.min(most, box.end - box.start))] : [], most);

  const { meta, group, properties } = await itemBoxesIn(read, size);
  const primary = await content(named(meta, "pitm"), 8);
  // For each item: its id, a count, and that many places among the properties, from 1, under a flag bit.
  const links = await content(named(group, "ipma"), MAX_ASSOCIATION_BYTES);
  const [idBytes, placeBytes] = [links[0] === 0 ? 2 : 4, 1 + (links[3] & 1)];
  for (let at = 8, items = links.readUInt32BE(4); items > 0 && at + 515 <= links.length; items--) {
    const isMain = links.readUIntBE(at, idBytes) === primary.readUIntBE(4, primary[0] === 0 ? 2 : 4);
    at += idBytes + 1;
    for (let count = links[at - 1]; count > 0; count--, at += placeBytes) {
      const property = properties[(links.readUIntBE(at, placeBytes) % 2 ** (8 * placeBytes - 1)) - 1];
      if (!isMain || property?.type !== "colr") continue;
      const colour = await content(property, 8);
      if (colour.toString("latin1", 0, 4) === "nclx") {
        return { primaries: colour.readUInt16BE(4), transfer: colour.readUInt16BE(6) };
      }
    }
  }
  return undefined;
}
