// Searches of a catalogue, whose file is given in place of a folder, at two threads.

import { range } from "../dist/base/math/vectors.js";
import { openLibrary } from "../dist/library/library.js";
import { median, showPeak } from "./race.js";

const QUERIES = ["pizza", "person", "animal or vehicle", "(dog or cat) and not person", "not food"];
const TEXTS = ["a red bus in the rain", "children playing on grass", "a crowded market", "skiing at dusk", "a wet dog"];

async function timeSearches(library, name, searches) {
  const times = [];
  for (const search of searches) {
    const startMs = performance.now();
    await library.search(search);
    times.push(performance.now() - startMs);
  }
  console.log(`${name}: median ${median(times).toFixed(1)} ms, slowest ${Math.max(...times).toFixed(1)} ms`);
}

export default async function ([catalogue]) {
  const reader = await openLibrary({ catalogue, create: false, threads: 2 });
  const byTags = QUERIES.map((tags) => ({ tags }));
  await timeSearches(reader, "tag search, cold", byTags);
  await timeSearches(reader, "tag search, warm, every hit", [...byTags, ...byTags, ...byTags]);
  await reader.search({ like: 1 });
  await timeSearches(
    reader,
    "search by example, warm",
    range(5).map((at) => ({ like: at + 2 })),
  );
  showPeak("after searching");
  // The process's number keeps these out of the cache of word vectors.
  const [first, ...byText] = ["a photo", ...TEXTS].map((text) => ({ text: `${text} ${process.pid}` }));
  await timeSearches(reader, "text search, cold", [first]);
  await timeSearches(reader, "text search, warm, new words", byText);
  await timeSearches(reader, "text search, warm, known words", byText);
  showPeak("with the text model");
  await reader.close();
}
