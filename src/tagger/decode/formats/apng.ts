import sharp, { type Metadata } from "sharp";
import { encodePngChunk, PNG_SIGNATURE_BYTES, pngChunksIn } from "../containers/png.js";
import type { Reader } from "../containers/reader.js";
import { flatten, type Picture, type Size, type Target, validOrientation } from "../picture.js";
import { COMPARED_SIDE, maxFramesOf } from "./animation.js";
import { contrastOf, showsMore } from "./contrast.js";
import { renderBitmap } from "./render.js";

/** A frame control chunk, with the frame's compressed rows. */
interface Frame extends Size {
  left: number;
  top: number;
  dispose: number;
  isBlended: boolean;
  parts: Buffer[];
}

const [CLEAR, RESTORE] = [1, 2];
/** Frames are drawn at full size, so these bound the memory. */
const [MAX_PIXELS, MAX_BYTES] = [16e6, 100e6];

/** An animated PNG says so before its first picture. libvips reads only that picture. */
export async function isAnimatedPng(file: Reader): Promise<boolean> {
  for await (const { type } of pngChunksIn(file)) if (type === "acTL" || type === "IDAT") return type === "acTL";
  return false;
}

/** The frame with the maxFrames contrast, if it shows far more than the first picture. */
export async function clearerFrame(file: Reader, header: Metadata, first: Picture, target: Target) {
  const { width, height } = header;
  if (width * height > MAX_PIXELS) return undefined;
  const { frames, pngOf } = await framesIn(file, maxFramesOf(header));
  let canvas = new Uint8Array(4 * width * height);
  let best = { contrast: 0, data: canvas };
  for (const frame of frames) {
    if (frame.left + frame.width > width || frame.top + frame.height > height) break;
    const image = sharp(pngOf(frame), { failOn: "error" }).toColourspace("srgb").ensureAlpha();
    const rgba = await image
      .raw()
      .toBuffer()
      .catch(() => undefined);
    if (!rgba) break;
    const before = frame.dispose === RESTORE ? canvas.slice() : canvas;
    draw(canvas, width, frame, rgba);
    const contrast = contrastOf(flatten(thumbnailOf(canvas, header)));
    if (contrast > best.contrast) best = { contrast, data: canvas.slice() };
    canvas = before;
    if (frame.dispose === CLEAR) draw(canvas, width, { ...frame, isBlended: false }, rgba.fill(0));
  }
  if (!showsMore(best.contrast, contrastOf(first.data))) return undefined;
  const bitmap = { original: header, picture: { width, height, data: best.data }, icc: header.icc };
  return (await renderBitmap({ ...bitmap, orientation: validOrientation(header.orientation) }, target)).picture;
}

/** `pngOf` makes a PNG of one frame, from the file's own header and palette. */
async function framesIn(file: Reader, maxFrames: number) {
  const frames: Frame[] = [];
  const [start, palette] = [await file.read(0, PNG_SIGNATURE_BYTES + 21), [] as Buffer[]];
  for await (const { type, span } of pngChunksIn(file)) {
    if (span[1] > MAX_BYTES || (type === "fcTL" && frames.length === maxFrames)) break;
    if (type === "PLTE" || type === "tRNS") palette.push(encodePngChunk(type, await file.readSpan(span)));
    // A first picture with no frame control before it is not part of the animation.
    else if (type === "IDAT") frames.at(-1)?.parts.push(await file.readSpan(span));
    else if (type === "fdAT") frames.at(-1)?.parts.push((await file.readSpan(span)).subarray(4));
    else if (type === "fcTL") {
      const control = Buffer.concat([await file.readSpan(span)], 26);
      const [width, height, left, top] = [4, 8, 12, 16].map((at) => control.readUInt32BE(at));
      frames.push({ width, height, left, top, dispose: control[24], isBlended: control[25] === 1, parts: [] });
    }
  }
  const pngOf = ({ width, height, parts }: Frame) => {
    const head = Buffer.from(start.subarray(PNG_SIGNATURE_BYTES + 8));
    head.writeUInt32BE(height, head.writeUInt32BE(width));
    const rest = [
      ...palette,
      ...parts.map((part) => encodePngChunk("IDAT", part)),
      encodePngChunk("IEND", Buffer.alloc(0)),
    ];
    return Buffer.concat([start.subarray(0, PNG_SIGNATURE_BYTES), encodePngChunk("IHDR", head), ...rest]);
  };
  return { frames, pngOf };
}

function draw(canvas: Uint8Array, canvasWidth: number, frame: Frame, rgba: Uint8Array): void {
  for (let y = 0, from = 0; y < frame.height; y++) {
    let to = 4 * ((frame.top + y) * canvasWidth + frame.left);
    for (let x = 0; x < frame.width; x++, from += 4, to += 4) {
      const over = rgba[from + 3];
      const under = frame.isBlended ? (canvas[to + 3] * (255 - over)) / 255 : 0;
      for (let c = 0; c < 3; c++)
        canvas[to + c] = (rgba[from + c] * over + canvas[to + c] * under) / (over + under || 1) + 0.5;
      canvas[to + 3] = over + under + 0.5;
    }
  }
}

function thumbnailOf(rgba: Uint8Array, { width, height }: Size): Uint8Array {
  const place = (step: number, side: number) => Math.floor(((step + 0.5) * side) / COMPARED_SIDE);
  return new Uint8Array(4 * COMPARED_SIDE ** 2).map((_, i) => {
    const [x, y] = [(i >> 2) % COMPARED_SIDE, Math.floor((i >> 2) / COMPARED_SIDE)];
    return rgba[4 * (place(y, height) * width + place(x, width)) + (i & 3)];
  });
}
