import type { Reader } from "../source.js";
import { type Directory, FIELD, readDirectories } from "./tiff.js";

/** `other` is left to libvips, and a video's `container` is the name of ffmpeg's reader for it. */
export type Signature =
  | { format: "raw" | "heic" | "avif" | "jxl" | "bmp" | "other" }
  | { format: "tiff"; directory: Directory }
  | { format: "video"; container: string };

export const RAW_NAME =
  /\.(dng|cr[23w]|nef|nrw|arw|sr[2fw]|raf|or[fi]|rw[2l]|raw|pef|kdc|dcr|erf|3fr|fff|iiq|mef|mos|mrw|x3f)$/i;

const hex = (...words: string[]) => `(${words.map((word) => Buffer.from(word, "latin1").toString("hex")).join("|")})`;
const FILE_TYPE = `.{8}${hex("ftyp")}`;

/** How files start, in hexadecimal. The first match counts. */
const PICTURES = [
  ["other", hex("\xff\xd8\xff", "\x89PNG", "GIF8")],
  // RAF, ORF, RW2, MRW, X3F and CRW; CR2 and IIQ; CR3.
  ["raw", hex("FUJIFILM", "IIRO", "IIRS", "MMOR", "IIU\0", "\0MRM", "FOVb", "II\x1a\0\0\0HEAPCCDR")],
  ["raw", `${hex("II*\0", "MM\0*")}.{8}${hex("CR\x02", "IIII", "MMMM")}`],
  ["raw", FILE_TYPE + hex("crx ")],
  ["tiff", hex("II*\0", "MM\0*", "II+\0", "MM\0+")],
  ["avif", `${FILE_TYPE}(${hex("mif1", "msf1", "miaf")}(.{8}){1,6})?${hex("avif", "avis")}`],
  ["heic", FILE_TYPE + hex("hei", "hev", "mif", "msf1", "miaf")],
  ["jxl", hex("\xff\x0a", "\0\0\0\x0cJXL ")],
  ["bmp", `${hex("BM")}.{26}000000`],
] as const;
const VIDEOS = [
  ["mov", `(00.{6}${hex("ftyp", "moov", "wide", "free", "skip", "pnot")}|.{8}${hex("mdat")})`],
  ["matroska", "1a45dfa3"],
  ["avi", `${hex("RIFF")}.{8}${hex("AVI ")}`],
  ["asf", "3026b2758e66cf11"],
  ["mpeg", "000001ba"],
  ["mpegvideo", "000001b3"],
  // Packets of 188 bytes, which camcorders put behind a 4-byte time.
  ["mpegts", "((47.{374}){4}|(.{8}47.{374}){4})"],
  ["flv", hex("FLV\x01")],
  ["ogg", hex("OggS")],
  ["dv", "1f0700[3b]f"],
] as const;

/** Colour filter array, and linear raw. */
const SENSOR_DATA = [32803, 34892];
/** Sony's, Epson's, Samsung's, Kodak's, Nikon's and Pentax's own. */
const CAMERA_COMPRESSIONS = [32767, 32769, 32770, 32772, 32867, 65000, 34713, 65535];

/** Names a file's format by its content. */
export async function signatureOf(read: Reader): Promise<Signature> {
  const head = (await read(0, 768)).toString("hex");
  const match = <Name>(table: readonly (readonly [Name, string])[]) =>
    table.find(([, pattern]) => new RegExp(`^${pattern}`).test(head))?.[0];
  const format = match(PICTURES);
  if (format) return format === "tiff" ? kindOfTiff(await readDirectories(read)) : { format };
  const container = match(VIDEOS);
  return container ? { format: "video", container } : { format: "other" };
}

/** Most RAW files are TIFFs to libvips, whose first picture is a thumbnail or undeveloped sensor data. */
function kindOfTiff(directories: Directory[]): Signature {
  const isRaw = ({ fields }: Directory) =>
    fields.has(FIELD.dngVersion) ||
    SENSOR_DATA.includes(fields.get(FIELD.photometric) ?? 0) ||
    CAMERA_COMPRESSIONS.includes(fields.get(FIELD.compression) ?? 0);
  // TIFF 6.0: the lowest bit of NewSubfileType marks a reduced copy. Some scanners put one first.
  const main = directories.find(({ fields }) => fields.has(FIELD.width) && !((fields.get(FIELD.subfileType) ?? 0) & 1));
  if (directories.some(isRaw) || (!main && directories[0]?.fields.has(FIELD.make))) return { format: "raw" };
  return {
    format: "tiff",
    directory: main ?? directories[0] ?? { fields: new Map(), extraSamples: [], place: { page: 0 } },
  };
}
