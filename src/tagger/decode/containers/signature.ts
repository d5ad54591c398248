import type { Reader } from "./reader.js";
import { type Directory, FIELD, readDirectories } from "./tiff.js";

/** `other` is left to libvips, and a video's `container` is the name of ffmpeg's reader for it. */
type Signature =
  | { format: "raw" | "heic" | "avif" | "jxl" | "bmp" | "other" }
  | { format: "tiff"; directory: Directory }
  | { format: "video"; container: string };

export const RAW_NAME =
  /\.(dng|cr[23w]|nef|nrw|arw|sr[2fw]|raf|or[fi]|rw[2l]|raw|pef|kdc|dcr|erf|3fr|fff|iiq|mef|mos|mrw|x3f)$/i;

const hex = (...words: string[]) => `(${words.map((word) => Buffer.from(word, "latin1").toString("hex")).join("|")})`;
const FILE_TYPE = `.{8}${hex("ftyp")}`;

/** How each container starts, in hexadecimal. Here and below, the first match counts. */
const MAGIC = {
  jpeg: hex("\xff\xd8\xff"),
  png: hex("\x89PNG\r\n\x1a\n"),
  webp: `${hex("RIFF")}.{8}${hex("WEBP")}`,
  gif: hex("GIF8"),
  tiff: hex("II*\0", "MM\0*", "II+\0", "MM\0+"),
  // ORF and RW2: TIFF with numbers of their own.
  rawTiff: hex("IIRO", "IIRS", "MMOR", "IIU\0"),
  raf: hex("FUJIFILM"),
  jxl: hex("\xff\x0a", "\0\0\0\x0cJXL "),
  // Old QuickTime files have no ftyp.
  iso: `.{8}${hex("ftyp", "moov", "mdat", "wide", "free", "skip")}`,
};
export type Container = keyof typeof MAGIC;

/** Which decoder takes a file. decode.ts says what else a new format needs. */
const PICTURES = [
  ["other", `${MAGIC.jpeg}|${MAGIC.png}|${MAGIC.gif}`],
  ["raw", `${MAGIC.raf}|${MAGIC.rawTiff}`],
  // MRW, X3F and CRW; CR2 and IIQ; CR3.
  ["raw", hex("\0MRM", "FOVb", "II\x1a\0\0\0HEAPCCDR")],
  ["raw", `${hex("II*\0", "MM\0*")}.{8}${hex("CR\x02", "IIII", "MMMM")}`],
  ["raw", FILE_TYPE + hex("crx ")],
  ["tiff", MAGIC.tiff],
  ["avif", `${FILE_TYPE}(${hex("mif1", "msf1", "miaf")}(.{8}){1,6})?${hex("avif", "avis")}`],
  ["heic", FILE_TYPE + hex("hei", "hev", "mif", "msf1", "miaf")],
  ["jxl", MAGIC.jxl],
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

/** Four packets of an MPEG transport stream, the longest pattern. */
const HEAD_BYTES = 768;
/** Colour filter array, and linear raw. */
const SENSOR_DATA = [32803, 34892];
/** Sony's, Epson's, Samsung's, Kodak's, Nikon's and Pentax's own. */
const CAMERA_COMPRESSIONS = [32767, 32769, 32770, 32772, 32867, 65000, 34713, 65535];

/** The first row whose pattern matches the first `length` bytes. */
async function match<Name>(file: Reader, length: number, table: readonly (readonly [Name, string])[]) {
  const head = (await file.read(0, length)).toString("hex");
  return table.find(([, pattern]) => new RegExp(`^(${pattern})`).test(head))?.[0];
}

export function containerOf(file: Reader): Promise<Container | undefined> {
  return match(file, 12, Object.entries(MAGIC) as [Container, string][]);
}

/** Names a file's format by its content. */
export async function signatureOf(file: Reader): Promise<Signature> {
  const format = await match(file, HEAD_BYTES, PICTURES);
  if (format) return format === "tiff" ? kindOfTiff(await readDirectories(file)) : { format };
  const container = await match(file, HEAD_BYTES, VIDEOS);
  return container ? { format: "video", container } : { format: "other" };
}

/** Whether libvips maps or reads the whole file, even for its header: GIF, WebP and AVIF. */
export async function isLoadedWhole(file: Reader): Promise<boolean> {
  return (await match(file, 8, [[true, `${MAGIC.gif}|${hex("RIFF")}|${FILE_TYPE}`]])) ?? false;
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
