// fewtags as a contestant. Its argument is openTagger's options; it answers each line of JSON paths as peer.py does.
import { createInterface } from "node:readline";
import { openTagger } from "../../dist/index.js";

const tagger = await openTagger({ ...JSON.parse(process.argv[2]), scores: true });
for await (const line of createInterface(process.stdin)) {
  const [tags, scores] = [[], []];
  for await (const photo of tagger.tagMany(JSON.parse(line))) {
    if (photo.status === "failed") throw new Error(`${photo.path}: ${photo.error.message}`);
    tags.push(photo.tags.map(({ name }) => name));
    scores.push(Object.values(photo.scores));
  }
  console.log(JSON.stringify({ tags, scores, peakBytes: process.resourceUsage().maxRSS * 1024 }));
}
await tagger.close();
