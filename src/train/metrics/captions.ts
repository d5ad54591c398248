import { mean } from "../../base/math/vectors.js";

/** A tag as lists of word stems. */
interface TagWords {
  name: string[];
  aliases: string[][];
  /** Its nearest parent's name; empty for a root. */
  parent: string[];
}

interface CaptionedPhoto {
  tags: TagWords[];
  /** The stems in its captions and labels. */
  words: ReadonlySet<string>;
}

export interface CaptionMeasures {
  /** The share of tags that captions or labels confirm. */
  confirmed: number;
  /** Different confirming words for a photo. */
  differentConfirmed: number;
  /** The share of photos in which two tags share a word. */
  repeats: number;
}

/** The last word of the name, else of an alias, else of the parent, that occurs in the photo's text. */
export function confirmingWord({ name, aliases, parent }: TagWords, words: ReadonlySet<string>): string | undefined {
  return [name, ...aliases, parent]
    .map((stems) => stems.at(-1))
    .find((word) => word && word !== "person" && words.has(word));
}

/** Nearly every captioned photo shows someone, so the word `person` confirms nothing and that tag is not counted. */
export function captionMeasures(photos: readonly CaptionedPhoto[]): CaptionMeasures {
  const confirming = photos.map(({ tags, words }) =>
    tags.filter(({ name }) => name.join(" ") !== "person").map((tag) => confirmingWord(tag, words)),
  );
  const hasRepeat = ({ tags }: CaptionedPhoto) => {
    const words = tags.flatMap(({ name }) => [...new Set(name)]);
    return new Set(words).size < words.length;
  };
  return {
    confirmed: mean(confirming.flat().map((word) => Number(word !== undefined))),
    differentConfirmed: mean(confirming.map((words) => new Set(words.filter(Boolean)).size)),
    repeats: mean(photos.map((photo) => Number(hasRepeat(photo)))),
  };
}
