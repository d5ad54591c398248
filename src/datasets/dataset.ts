import { join, resolve } from "node:path";
import { z } from "zod";
import { FewtagsError, messageOf } from "../core/errors.js";
import { exists, readText } from "../core/files.js";
import type { Box } from "../core/records.js";

export interface LabelledPhoto {
  /** As the labels give it. */
  image: string;
  path: string;
  split: string;
  /** Indices into the data set's tags. */
  tags: Set<number>;
  boxes: { tag: number; box: Box }[];
  captions: string[];
}

export interface Dataset {
  tags: string[];
  photos: LabelledPhoto[];
}

const MAX_MEGABYTES = 500;

const name = z.string().trim().normalize().min(1);
// Labelled boxes may stray a little past the edge.
const fraction = z
  .number()
  .refine((value) => value > -0.1 && value < 1.1, "expected a fraction of the photo, not pixels");
const rowSchema = z.object({
  image: z.string().min(1),
  split: z.string().trim().toLowerCase(),
  tags: z.array(name),
  boxes: z.array(z.object({ tag: name, box: z.tuple([fraction, fraction, fraction, fraction]) })).nullish(),
  captions: z.array(z.string()).nullish(),
});

async function linesOf(path: string): Promise<string[]> {
  return (await readText(path, MAX_MEGABYTES)).split(/\r\n|\r|\n/).map((line) => line.trim());
}

/** One tag a line. */
export async function readTagList(path: string): Promise<string[]> {
  return (await linesOf(path)).filter(Boolean).map((tag) => tag.normalize());
}

/** Reads a folder with `labels.jsonl` and, to fix the tags and their order, perhaps `vocabulary.txt`. */
export async function readDataset(folder: string): Promise<Dataset> {
  const [labelsPath, vocabularyPath] = [join(folder, "labels.jsonl"), join(folder, "vocabulary.txt")];
  const isListed = await exists(vocabularyPath);
  const listed = isListed ? await readTagList(vocabularyPath) : [];
  const indices = new Map([...new Set(listed)].map((tag, index) => [tag, index]));
  const indexOf = (tag: string) => {
    if (!indices.has(tag) && isListed) throw new Error(`the tag "${tag}" is not in vocabulary.txt`);
    if (!indices.has(tag)) indices.set(tag, indices.size);
    return indices.get(tag) as number;
  };
  const photos = (await linesOf(labelsPath)).flatMap((line, index) => {
    if (!line) return [];
    try {
      const { image, split, tags, boxes, captions } = rowSchema.parse(JSON.parse(line));
      const labels = {
        tags: new Set(tags.map(indexOf)),
        boxes: (boxes ?? []).map(({ tag, box }) => ({ tag: indexOf(tag), box })),
      };
      return [{ image, path: resolve(folder, image), split, ...labels, captions: captions ?? [] }];
    } catch (cause) {
      const problem =
        cause instanceof z.ZodError
          ? `${cause.issues[0].path.join(".") || "the row"}: ${cause.issues[0].message}`
          : messageOf(cause);
      throw new FewtagsError("INVALID_DATASET", `${labelsPath}, line ${index + 1}: ${problem}`, { cause });
    }
  });
  return { tags: [...indices.keys()], photos };
}

export function splitOf({ photos }: Dataset, split: string): LabelledPhoto[] {
  const chosen = photos.filter((photo) => photo.split === split);
  if (chosen.length > 0) return chosen;
  const present = [...new Set(photos.map((photo) => photo.split))].join(", ") || "none";
  throw new FewtagsError("INVALID_DATASET", `no photo is in the "${split}" split; the splits are: ${present}`);
}
