// npm run bench -- speed DATASET [PART...] [--photos N] [--split NAME] [--plot FILE].
// docs/measurements.md has the method.
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { drawChart } from "../dist/tagger/draw/chart.js";
import { readDataset, splitOf } from "../dist/train/datasets/dataset.js";
import { largeCopies } from "./speed/large-photos.js";
import { preparePeer } from "./speed/peer.js";
import { sessions } from "./speed/sessions.js";
import { stages } from "./speed/stages.js";
import { startUp } from "./speed/start-up.js";
import { contestantsFor, throughput } from "./speed/throughput.js";

const ROUNDS = 7;

function chartOf(results) {
  const named = (...names) =>
    results.filter(({ name }) => names.includes(name)).map(({ rate, mAP }) => ({ x: rate, y: mAP }));
  return drawChart({
    title: "From files to tags",
    xLabel: "Photos a second",
    yLabel: "mAP",
    series: [
      { name: "fewtags: thorough, balanced, fast", points: named("thorough", "balanced", "fast") },
      ...["our fp32", "PyTorch fp32", "PyTorch bf16"].map((name) => ({ name, points: named(name) })),
    ],
  });
}

export default async function (_paths, ...args) {
  const options = { photos: { type: "string" }, split: { type: "string", default: "test" }, plot: { type: "string" } };
  const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
  const dataset = await readDataset(process.argv[3]);
  const photos = splitOf(dataset, values.split).slice(0, values.photos);
  const paths = photos.map(({ path }) => path);
  const peer = preparePeer(dataset.tags);
  const contestants = contestantsFor(peer, dataset.tags);
  const parts = {
    async tags() {
      const results = await throughput("From files to tags", contestants, photos, ROUNDS);
      if (values.plot) await writeFile(values.plot, await chartOf(results));
    },
    async large() {
      const folder = await mkdtemp(join(tmpdir(), "fewtags-bench-"));
      try {
        await throughput("12 MP JPEGs", contestants, await largeCopies(photos.slice(0, 72), folder), 3);
      } finally {
        await rm(folder, { recursive: true });
      }
    },
    stages: () => stages(paths.slice(0, 105)),
    sessions: () => sessions(paths.slice(0, 112)),
    start: () => startUp(peer, paths.slice(0, ROUNDS)),
  };
  const unknown = positionals.find((name) => !parts[name]);
  if (unknown) throw new Error(`there is no part "${unknown}"; the parts are ${Object.keys(parts).join(", ")}`);
  for (const name of positionals.length > 0 ? positionals : Object.keys(parts)) await parts[name]();
}
