import { isUtf8 } from "node:buffer";
import { decodeBuffer } from "encoding-sniffer";
import { runExifTool, withPlainName } from "./exiftool.js";

export type Structure = string | Structure[] | { [name: string]: Structure };

const SINGLE_BYTES = { userEncoding: "windows-1252" };

/** Each tag's values by group and name, of which there are several where it occurs again. */
export async function readTags(path: string, asked: readonly string[]) {
  const { stdout, errors } = await withPlainName(path, (name) =>
    runExifTool([
      // JSONQ keeps 1.10 and true as text, and -b gives bytes that are not UTF-8 in base 64.
      ...["-json", "-a", "-G1:4", "-n", "-b", "-struct", "-api", "StructFormat=JSONQ", "-charset", "iptc=utf8"],
      ...asked,
      name,
    ]),
  );
  const tags = new Map<string, Structure[]>();
  for (const [key, value] of Object.entries<Structure>(JSON.parse(stdout.trim() || "[{}]")[0])) {
    const tag = key.replace(/:(Copy\d+)?:/, ":");
    tags.set(tag, [...(tags.get(tag) ?? []), value]);
  }
  return { tags, errors };
}

/** Old programs write Latin letters in single bytes, even in XMP. */
export function decoded(value: Structure): Structure {
  return mapTexts(value, (text) => {
    const bytes = bytesIn(text);
    return bytes ? decodeBuffer(bytes, SINGLE_BYTES) : text;
  });
}

/** As `decoded`, for a keyword. Some programs cut UTF-8 at 64 bytes, inside a character. */
export function decodeWord(value: string): string {
  const bytes = bytesIn(value);
  if (!bytes) return value;
  const whole = [1, 2, 3].map((count) => bytes.subarray(0, -count)).find((start) => isUtf8(start));
  return bytes.length === 64 && whole ? whole.toString() : decodeBuffer(bytes, SINGLE_BYTES);
}

/**
 * ExifTool copies a byte that is not UTF-8 into XMP as `?`. This gives the tags of `copy` that were spoiled so, each
 * with its value decoded from the `sources`, of which later ones override earlier ones.
 */
export async function spoiledTags(copy: string, sources: readonly string[]): Promise<[string, Structure][]> {
  const valuesIn = async (path: string) => {
    const { tags } = await readTags(path, ["-XMP:all", "-IFD0:all"]);
    return [...tags].map(([tag, [value]]) => ({ tag, value, outline: outlineOf(value) }));
  };
  const old = (await Promise.all(sources.map(valuesIn)))
    .flat()
    .filter(({ value }) => JSON.stringify(decoded(value)) !== JSON.stringify(value));
  if (old.length === 0) return [];
  return (await valuesIn(copy)).flatMap(({ tag, value, outline }): [string, Structure][] => {
    const alike = JSON.stringify(value).includes("?") ? old.filter((each) => each.outline === outline) : [];
    // Exif's tags have other names in XMP.
    const source = alike.findLast((each) => each.tag === tag) ?? alike.find((each) => each.tag.startsWith("IFD0:"));
    return source ? [[tag, decoded(source.value)]] : [];
  });
}

/** A value's texts that hold a `?` or a byte above ASCII, with each such byte as `?`. */
function outlineOf(value: Structure): string {
  const texts: string[] = [];
  mapTexts(value, (text) => {
    texts.push((bytesIn(text) ?? Buffer.from(text)).toString("latin1").replace(/[\x80-\xff]/g, "?"));
    return text;
  });
  return JSON.stringify(texts.filter((text) => text.includes("?")).map((text) => text.trim()));
}

/** Undefined for a text that is in UTF-8. */
function bytesIn(text: string): Buffer | undefined {
  const bytes = Buffer.from(text.slice(7), "base64");
  return text === `base64:${bytes.toString("base64")}` && !isUtf8(bytes) ? bytes : undefined;
}

function mapTexts(value: Structure, map: (text: string) => string): Structure {
  if (typeof value === "string") return map(value);
  if (Array.isArray(value)) return value.map((item) => mapTexts(item, map));
  return Object.fromEntries(Object.entries(value).map(([name, part]) => [name, mapTexts(part, map)]));
}
