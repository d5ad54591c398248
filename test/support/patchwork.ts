import sharp from "sharp";
import { seededRandom, shuffled } from "../../src/base/math/random.js";
import { range } from "../../src/base/math/vectors.js";
import { scratch } from "./workspace.js";

/** Each made-up word is a colour. */
const COLOURS = {
  zork: [230, 20, 20],
  blip: [20, 230, 20],
  wug: [20, 20, 230],
  dax: [230, 230, 20],
  fep: [20, 230, 230],
};
export const WORDS = Object.keys(COLOURS);
const SIZE = 40;

export const labelsOf = (rows) => rows.map((row) => JSON.stringify(row)).join("\n");

/** A data set of noisy pictures, each with two of the colours side by side. Every third is in the test split. */
export async function patchwork(count) {
  const random = seededRandom(1);
  const [files, rows] = [{}, []];
  for (const photo of range(count)) {
    const tags = shuffled(WORDS, random).slice(0, 2);
    const pixels = Uint8Array.from(
      range(SIZE * SIZE * 3),
      (at) => COLOURS[tags[Number((at / 3) % SIZE >= SIZE / 2)]][at % 3] + 40 * (random() - 0.5),
    );
    const raw = { width: SIZE, height: SIZE, channels: 3 };
    files[`${photo}.png`] = await sharp(pixels, { raw }).png().toBuffer();
    rows.push({ image: `${photo}.png`, split: photo % 3 === 2 ? "test" : "train", tags });
  }
  const folder = scratch({ ...files, "labels.jsonl": labelsOf(rows) });
  return { folder, rows: rows.map((row) => ({ ...row, image: `${folder}/${row.image}` })) };
}
