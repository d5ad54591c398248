import type { Tag } from "../../base/records.js";
import { type PhotoSource, renderPhoto } from "../decode/decode.js";
import { compose, type Layer, renderText } from "./compose.js";

interface Rectangle {
  x: number;
  y: number;
  width: number;
  height: number;
}

const LONGEST_SIDE = 1024;
/** A thin photo gets a margin, so that its labels fit. */
const SHORTEST_SIDE = 256;
const COLOURS = ["#ffd60a", "#4cc9f0", "#ff8fab", "#80ed99", "#ff9e4a", "#c8a2ff", "#f1faee", "#5eead4"];
const LABEL_HEIGHT = 28;
const PADDING = 7;

/** The photo with each tag's labelled box, as a JPEG. Tags of the whole photo are listed along its foot. */
export async function drawTags(
  source: PhotoSource,
  tags: readonly Pick<Tag, "name" | "confidence" | "box">[],
): Promise<Buffer> {
  const photo = await renderPhoto(source, LONGEST_SIDE);
  const [width, height] = [Math.max(photo.width, SHORTEST_SIDE), Math.max(photo.height, SHORTEST_SIDE)];
  const [outlines, labelBackgrounds]: string[][] = [[], []];
  const labels: Layer[] = [];
  const taken: Rectangle[] = [];
  for (const [index, { name, confidence, box }] of tags.entries()) {
    const colour = COLOURS[index % COLOURS.length];
    const text = await renderText(`${name} ${Math.round(confidence * 100)}%`, 17, "#111111", width - 2 * PADDING);
    const wanted = { x: 0, y: height, width: text.width + 2 * PADDING, height: LABEL_HEIGHT };
    if (box) {
      const [x, y] = [box[0] * photo.width, box[1] * photo.height];
      const outline = { x: x + 1.5, y: y + 1.5, width: box[2] * photo.width - 3, height: box[3] * photo.height - 3 };
      outlines.push(rect(outline, `fill="none" stroke="${colour}" stroke-width="3"`));
      Object.assign(wanted, { x, y });
    }
    const place = freePlace(wanted, taken, width, height);
    taken.push(place);
    labelBackgrounds.push(rect(place, `fill="${colour}"`));
    labels.push({ content: text, left: place.x + PADDING, top: place.y + (LABEL_HEIGHT - text.height) / 2 });
  }
  const shapes = `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}">${[...outlines, ...labelBackgrounds].join("")}</svg>`;
  const layers = [photo, shapes].map((content) => ({ content, left: 0, top: 0 }));
  return compose({ width, height, colour: "#222222" }, [...layers, ...labels], "jpeg");
}

function rect({ x, y, width, height }: Rectangle, paint: string): string {
  return `<rect x="${x}" y="${y}" width="${width}" height="${height}" rx="3" ${paint}/>`;
}

/** The nearest place to `wanted`, inside the picture, that covers no other label. */
function freePlace(wanted: Rectangle, taken: Rectangle[], width: number, height: number): Rectangle {
  const inside = (x: number, y: number) => ({
    ...wanted,
    x: Math.max(0, Math.min(x, width - wanted.width)),
    y: Math.max(0, Math.min(y, height - wanted.height)),
  });
  const first = inside(wanted.x, wanted.y);
  const distance = ({ x, y }: Rectangle) => Math.hypot(x - first.x, y - first.y);
  const beside = taken.flatMap(({ x, y, width: across }) => [
    inside(first.x, y + LABEL_HEIGHT + 2),
    inside(first.x, y - LABEL_HEIGHT - 2),
    inside(x + across + 2, y),
  ]);
  const isFree = (a: Rectangle) =>
    taken.every((b) => a.x >= b.x + b.width || b.x >= a.x + a.width || a.y >= b.y + b.height || b.y >= a.y + a.height);
  return [first, ...beside].sort((a, b) => distance(a) - distance(b)).find(isFree) ?? first;
}
