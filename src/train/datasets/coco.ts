import { z } from "zod";
import { messageOf } from "../../base/errors.js";
import type { Box } from "../../base/records.js";
import type { Labels } from "./collect.js";
import { cleanPath, cleanTag, datasetError, numberOf, parseAt } from "./rows.js";

// https://cocodataset.org/#format-data. Labelling tools also write numbers as strings, and an empty bbox for none.
const id = z.union([z.number(), z.string()], "expected a number or a string").transform(String);
const pixels = z.preprocess((value) => (typeof value === "string" ? numberOf(value) : value), z.number());
const list = z.array(z.unknown(), "expected a list, as in a COCO instances file");
const fileSchema = z.object({ images: list, annotations: list, categories: list });
const categorySchema = z.object({ id, name: z.string() });
const imageSchema = z.object({
  id,
  file_name: z.string(),
  width: pixels.nullish(),
  height: pixels.nullish(),
  split: z.string().nullish(),
});
const annotationSchema = z.object({ image_id: id, category_id: id, bbox: z.array(pixels).nullish() });

export function looksLikeCoco(text: string): boolean {
  return text.includes('"images"') && text.includes('"annotations"');
}

function parseObject(text: string, file: string): object {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (cause) {
    const position = /at position (\d+)/.exec(messageOf(cause))?.[1];
    const line = position ? `, line ${text.slice(0, Number(position)).split(/\r\n|\r|\n/).length}` : "";
    throw datasetError(`${file}${line}`, `this is not valid JSON: ${messageOf(cause)}`, cause);
  }
  if (value && typeof value === "object" && !Array.isArray(value)) return value;
  throw datasetError(file, "expected a COCO object with images, annotations and categories");
}

/** From pixels to fractions, cut to the photo. */
function boxOf(bbox: number[], width?: number | null, height?: number | null): Box {
  const [x, y, w, h] = bbox;
  if (bbox.length !== 4 || w < 0 || h < 0) throw new Error("bbox: expected [x, y, width, height] in pixels");
  if (!width || !height) throw new Error("it has a bbox, but its image has no width and height");
  if (x > width || y > height || x + w < 0 || y + h < 0)
    throw new Error(`bbox: [${bbox}] lies outside its image of ${width} × ${height} pixels`);
  const [left, top] = [Math.max(x, 0), Math.max(y, 0)];
  const [across, down] = [Math.min(w + (x - left), width - left), Math.min(h + (y - top), height - top)];
  return [left / width, top / height, across / width, down / height];
}

export function parseCoco(text: string, file: string): Labels {
  const coco = parseAt(file, () => fileSchema.parse(parseObject(text, file)));
  const byId = <T extends { id: string }>(name: keyof typeof coco, read: (entry: unknown, place: string) => T) => {
    const entries = new Map<string, T>();
    for (const [index, entry] of coco[name].entries()) {
      const place = `${file}, ${name}[${index}]`;
      const value = parseAt(place, () => read(entry, place));
      if (entries.has(value.id)) throw datasetError(place, `the id ${value.id} is used twice`);
      entries.set(value.id, value);
    }
    return entries;
  };
  const categories = byId("categories", (entry) => {
    const { id, name } = categorySchema.parse(entry);
    return { id, tag: cleanTag(name) };
  });
  const images = byId("images", (entry, place) => {
    const { file_name, ...rest } = imageSchema.parse(entry);
    const boxes: { tag: string; box: Box }[] = [];
    return { ...rest, place, image: cleanPath(file_name), tags: [] as string[], boxes };
  });
  for (const [index, entry] of coco.annotations.entries()) {
    parseAt(`${file}, annotations[${index}]`, () => {
      const { image_id, category_id, bbox } = annotationSchema.parse(entry);
      const [image, tag] = [images.get(image_id), categories.get(category_id)?.tag];
      if (!image) throw new Error(`no image has the id ${image_id}`);
      if (!tag) throw new Error(`no category has the id ${category_id}`);
      image.tags.push(tag);
      if (bbox?.length) image.boxes.push({ tag, box: boxOf(bbox, image.width, image.height) });
    });
  }
  return { rows: [...images.values()], tags: [...categories.values()].map(({ tag }) => tag) };
}
