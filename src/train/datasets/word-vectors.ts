import { streamText } from "../../base/files.js";
import { largestMagnitude, normalise } from "../../base/math/vectors.js";
import { datasetError, numberOf, quoted } from "./rows.js";

const MAX_LINE_LENGTH = 1e6;
const BINARY =
  "this is not UTF-8 text; unpack an archive, and save binary word2vec as text with gensim's " +
  "save_word2vec_format(path, binary=False)";

/** The file's lines, a piece at a time. One that passes the limit is given unfinished. */
async function* lineBatches(path: string): AsyncGenerator<string[]> {
  let rest = "";
  for await (const piece of streamText(path)) {
    // A last CR may be half of a CRLF.
    const lines = (rest + piece).split(/\r\n|\r(?!$)|\n/);
    rest = lines.pop() as string;
    yield rest.length > MAX_LINE_LENGTH ? [...lines, rest] : lines;
  }
  yield rest.split("\r");
}

/** Several times faster than splitting, which only the wanted rows need. */
function countFields(line: string): number {
  let count = 0;
  for (let i = 0, wasGap = true; i < line.length; i++) {
    const isGap = line.charCodeAt(i) <= 32;
    if (wasGap && !isGap) count++;
    wasGap = isGap;
  }
  return count;
}

/** The word is all that stands before the numbers: GloVe's largest file has words with spaces. */
function parseRow(line: string, dim: number): { word: string; vector: Float32Array } {
  const fields = line.split(/[ \t]+/).filter(Boolean);
  const numbers = fields.map((field) => Math.fround(numberOf(field)));
  const start =
    1 +
    Math.max(
      numbers.findLastIndex((value) => !Number.isFinite(value)),
      0,
    );
  const found = fields.length - start;
  if (found > 0 && found === (dim || found))
    return { word: fields.slice(0, start).join(" "), vector: Float32Array.from(numbers.slice(start)) };
  if (start > 1 && (found === 0 || fields.length === dim + 1))
    throw new Error(`expected a word and its numbers, but ${quoted(fields[start - 1])} is not a number`);
  throw new Error(`expected ${dim || "some"} numbers after the word, but found ${found}`);
}

/** The unit-length vectors of the `wanted` words. Of two rows for a word, the first counts. */
async function readRows(path: string, wanted: Set<string>): Promise<Map<string, Float32Array>> {
  const vectors = new Map<string, Float32Array>();
  let [number, rows, dim] = [0, 0, 0];
  const read = (line: string) => {
    if (line.length > MAX_LINE_LENGTH) throw new Error("the line is over the limit of a million characters");
    if (!line.trim()) return;
    const header = dim === 0 && /^\d+[ \t]+(\d+)$/.exec(line.trim());
    if (header) dim = Number(header[1]);
    if (header) return;
    const first = line.trimStart().split(/[ \t]/, 1)[0];
    if (rows++ > 0 && !wanted.has(first.normalize()) && countFields(line) === dim + 1) return;
    const { word, vector } = parseRow(line, dim);
    const key = word.normalize();
    dim = vector.length;
    if (wanted.has(key) && !vectors.has(key) && largestMagnitude(vector) > 0) vectors.set(key, normalise(vector));
  };
  for await (const lines of lineBatches(path)) {
    for (const line of lines) {
      number++;
      try {
        read(line);
      } catch (cause) {
        const problem = /[^\P{Cc}\t\r]|\uFFFD/u.test(line) ? BINARY : (cause as Error).message;
        throw datasetError(`${path}, line ${number}`, problem, cause);
      }
    }
  }
  if (rows === 0) throw datasetError(path, "there are no word vectors in the file");
  return vectors;
}

/** The spellings to look for, in order. */
function spellingsOf(word: string): string[] {
  const cases = [word, word.toLowerCase()];
  return [...cases, ...cases.flatMap((each) => [each.replace(/\s+/g, "_"), each.replace(/\s+/g, "-")])];
}

const partsOf = (word: string) => word.split(/[\s_-]+/).filter(Boolean);

/** Each word's unit-length vector from a GloVe or word2vec text file, or undefined. Only those vectors are held. */
export async function readWordVectors(path: string, words: readonly string[]): Promise<(Float32Array | undefined)[]> {
  const cleaned = words.map((word) => word.trim().normalize());
  const vectors = await readRows(
    path,
    new Set(cleaned.flatMap((word) => [word, ...partsOf(word)]).flatMap(spellingsOf)),
  );
  const find = (word: string) =>
    spellingsOf(word)
      .map((spelling) => vectors.get(spelling))
      .find(Boolean);
  return cleaned.map((word) => {
    const whole = find(word);
    if (whole) return whole.slice();
    const parts = partsOf(word).map(find);
    if (parts.length === 0 || !parts.every((part) => part !== undefined)) return undefined;
    const sum = parts[0].map((_, i) => parts.reduce((total, part) => total + part[i], 0));
    return largestMagnitude(sum) > 0 ? normalise(sum) : undefined;
  });
}
