import sharp from "sharp";
import { FewtagsError } from "../../base/errors.js";
import { exists, packagePath, writeWhole } from "../../base/files.js";
import type { Picture } from "../decode/picture.js";

export type { Picture };

export interface Layer {
  /** A picture, or an SVG document. */
  content: Picture | string;
  left: number;
  top: number;
}

/** In the Exif of every picture that we make. */
const SIGNATURE = "Drawn by fewtags";
const MAX_LINE_CHARACTERS = 300;

function rawOf({ width, height, data }: Picture) {
  return { width, height, channels: (data.length / (width * height)) as 3 | 4 };
}

function typeset(text: string, sizePx: number, colour: string, markup = "") {
  const escaped = text.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`).replace(/\p{Cc}/gu, " ");
  const font = { font: `DejaVu Sans Bold ${sizePx}`, fontfile: packagePath("assets/label-font.ttf"), dpi: 72 };
  return sharp({ text: { text: `<span foreground="${colour}">${escaped}</span>${markup}`, rgba: true, ...font } });
}

/** One line of text in the shipped font, so that it shows on a machine with no fonts. Cut at `maxWidth`. */
export async function renderText(text: string, sizePx: number, colour: string, maxWidth: number): Promise<Picture> {
  const image = typeset(text, sizePx, colour);
  const { width, height } = await image.metadata();
  const shown = { left: 0, top: 0, width: Math.max(1, Math.min(width, maxWidth)), height };
  return { width: shown.width, height, data: await image.extract(shown).raw().toBuffer() };
}

/** The same, but of one height whatever its letters, so that lines share a baseline. Shortened with an ellipsis. */
export async function renderLine(text: string, sizePx: number, colour: string, maxWidth: number): Promise<Picture> {
  const characters = [...text.replace(/\s+/g, " ")];
  for (let kept = Math.min(characters.length, MAX_LINE_CHARACTERS); ; ) {
    const shown = kept < characters.length ? `${characters.slice(0, kept).join("").trimEnd()}…` : characters.join("");
    // Text is cropped to its ink, and an invisible bar counts as ink.
    const image = typeset(shown, sizePx, colour, '<span alpha="1">|</span>');
    const { data, info } = await image.raw().toBuffer({ resolveWithObject: true });
    if (info.width <= maxWidth || kept === 0) return { width: info.width, height: info.height, data };
    kept = Math.max(0, Math.floor((kept * maxWidth) / info.width));
  }
}

/** A quarter turn anticlockwise. */
export async function rotateLeft(picture: Picture): Promise<Picture> {
  const image = sharp(picture.data, { raw: rawOf(picture) }).rotate(-90);
  return { width: picture.height, height: picture.width, data: await image.raw().toBuffer() };
}

/** Lays pictures over a plain background, and returns the file's bytes. */
export function compose(
  background: { width: number; height: number; colour: string },
  layers: Layer[],
  format: "jpeg" | "png",
): Promise<Buffer> {
  const overlays = layers.map(({ content, left, top }) => ({
    left: Math.round(left),
    top: Math.round(top),
    ...(typeof content === "string"
      ? { input: Buffer.from(content) }
      : { input: Buffer.from(content.data), raw: rawOf(content) }),
  }));
  const image = sharp({
    create: { width: background.width, height: background.height, channels: 3, background: background.colour },
  })
    .composite(overlays)
    .withExif({ IFD0: { Software: SIGNATURE } });
  return (format === "jpeg" ? image.jpeg({ quality: 88, chromaSubsampling: "4:4:4" }) : image.png()).toBuffer();
}

export async function stretch(picture: Picture, width: number, height: number): Promise<Picture> {
  const image = sharp(picture.data, { raw: rawOf(picture) }).resize(width, height, { fit: "fill" });
  return { width, height, data: await image.raw().toBuffer() };
}

/** Whether a path is free, or holds a picture that `compose` made. Anything else may be someone's photo. */
export async function isReplaceable(path: string): Promise<boolean> {
  if (!(await exists(path))) return true;
  const header = await sharp(path)
    .metadata()
    .catch(() => undefined);
  return header?.exif?.includes(SIGNATURE) ?? false;
}

export async function savePicture(path: string, picture: Uint8Array): Promise<void> {
  if (!(await isReplaceable(path))) {
    throw new FewtagsError("FILE_UNWRITABLE", `${path} was not drawn by fewtags, so it will not be replaced`);
  }
  await writeWhole(path, picture);
}
