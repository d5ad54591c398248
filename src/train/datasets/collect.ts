import { join, resolve } from "node:path";
import { exists, readText } from "../../base/files.js";
import type { Box } from "../../base/records.js";
import { cleanTag, linesOf, MAX_MEGABYTES, parseAt, quoted, splitName, tagKey } from "./rows.js";

export interface LabelledPhoto {
  /** As the labels give it, with forward slashes. */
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

/** What one place in a file says about one photo. */
export interface LabelRow {
  place: string;
  image: string;
  split?: string | null;
  tags: string[];
  boxes?: { tag: string; box: Box }[] | null;
  captions?: string[] | null;
}

export interface Labels {
  rows: LabelRow[];
  /** Tags that the file itself lists, whether or not a photo has them. */
  tags?: string[];
}

/** The tags of the folder's `vocabulary.txt`, if it has one. */
export async function vocabularyIn(folder: string): Promise<string[] | undefined> {
  const path = join(folder, "vocabulary.txt");
  if (!(await exists(path))) return undefined;
  return linesOf(await readText(path, MAX_MEGABYTES), path).map(({ content, place }) =>
    parseAt(place, () => cleanTag(content)),
  );
}

/** Numbers the tags and merges each photo's rows. A `vocabulary` fixes the tags and their order. */
export function collect({ rows, tags: listed = [] }: Labels, imagesFolder: string, vocabulary?: string[]): Dataset {
  const tags: string[] = [];
  const indices = new Map<string, number>();
  const indexOf = (text: string, mayAdd = !vocabulary) => {
    const tag = cleanTag(text);
    const key = tagKey(tag);
    if (!indices.has(key) && !mayAdd) throw new Error(`the tag ${quoted(tag)} is not in vocabulary.txt`);
    if (!indices.has(key)) indices.set(key, tags.push(tag) - 1);
    return indices.get(key) as number;
  };
  for (const tag of vocabulary ?? listed) indexOf(tag, true);

  const found = new Map<string, { photo: LabelledPhoto; place: string }>();
  for (const row of rows) {
    const { place, image } = row;
    const [path, split] = [resolve(imagesFolder, image), splitName(row.split)];
    const first = found.get(path) ?? {
      place,
      photo: { image, path, split, tags: new Set<number>(), boxes: [], captions: [] },
    };
    found.set(path, first);
    const photo: LabelledPhoto = first.photo;
    parseAt(place, () => {
      if (split !== photo.split)
        throw new Error(`this photo is in the "${split}" split, but also in "${photo.split}" (${first.place})`);
      for (const tag of row.tags) photo.tags.add(indexOf(tag));
      for (const { tag, box } of row.boxes ?? []) photo.boxes.push({ tag: indexOf(tag), box });
      for (const caption of row.captions ?? []) photo.captions.push(caption);
    });
  }
  const photos = [...found.values()].map(({ photo }) => ({
    ...photo,
    boxes: [...new Map(photo.boxes.map((each) => [`${each.tag} ${each.box}`, each])).values()],
    captions: [...new Set(photo.captions)],
  }));
  return { tags, photos };
}
