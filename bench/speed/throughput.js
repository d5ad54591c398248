// From files to tags on every core. Each contestant is a process that stays loaded, and they take turns.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { packagePath } from "../../dist/base/files.js";
import { range } from "../../dist/base/math/vectors.js";
import { meanAveragePrecision } from "../../dist/train/metrics/ranking.js";
import { median } from "../race.js";
import { showTable, spread } from "./report.js";

const WARM_UP = 16;

/** Command lines by name. The first is the one that the others are compared with. */
export function contestantsFor(peer, tags) {
  const ours = (options) => [
    process.execPath,
    packagePath("bench/speed/contestant.js"),
    JSON.stringify({ tags, ...options }),
  ];
  return {
    "PyTorch fp32": peer("serve", "float32"),
    "PyTorch bf16": peer("serve", "bfloat16"),
    "our fp32": ours({ precision: "fp32" }),
    fast: ours({ quality: "fast" }),
    balanced: ours({ quality: "balanced" }),
    thorough: ours({ quality: "thorough" }),
  };
}

function start(name, [program, ...args]) {
  const child = spawn(program, args, { stdio: ["pipe", "pipe", "inherit"] });
  const replies = createInterface(child.stdout)[Symbol.asyncIterator]();
  async function tag(photos) {
    const startMs = performance.now();
    child.stdin.write(`${JSON.stringify(photos.map(({ path }) => path))}\n`);
    const { done, value } = await replies.next();
    if (done) throw new Error(`${name} stopped`);
    return { rate: (1000 * photos.length) / (performance.now() - startMs), ...JSON.parse(value) };
  }
  return { name, tag, stop: () => child.stdin.end(), rounds: [] };
}

/** Each round takes the next share of `photos`, so together they give the mAP. Returns each contestant's figures. */
export async function throughput(title, commands, photos, rounds) {
  const contestants = [];
  for (const [name, command] of Object.entries(commands)) {
    contestants.push(start(name, command));
    await contestants.at(-1).tag(photos.slice(0, WARM_UP));
  }
  for (const round of range(rounds)) {
    const share = photos.slice((round * photos.length) / rounds, ((round + 1) * photos.length) / rounds);
    for (const each of round % 2 ? contestants.toReversed() : contestants) each.rounds.push(await each.tag(share));
  }
  for (const { stop } of contestants) stop();

  const ratesOf = (name) => contestants.find((each) => each.name === name)?.rounds.map(({ rate }) => rate);
  const over = (rates, others) => rates.map((rate, round) => rate / others[round]);
  const truth = photos.map(({ tags }) => tags);
  const results = contestants.map(({ name, rounds }) => ({
    name,
    rates: ratesOf(name),
    peakBytes: rounds.at(-1).peakBytes,
    mAP:
      truth[0] &&
      100 *
        meanAveragePrecision(
          rounds.flatMap(({ scores }) => scores),
          truth,
        ),
  }));
  showTable(
    `${title}: ${rounds} rounds, ${photos.length} photos in all`,
    ["", "photos a second", `over ${results[0].name}`, "peak MB", "mAP"],
    results.map(({ name, rates, peakBytes, mAP }) => [
      name,
      spread(rates),
      spread(over(rates, results[0].rates)),
      (peakBytes / 1e6).toFixed(0),
      mAP?.toFixed(1) ?? "",
    ]),
  );
  if (commands.thorough && commands.balanced) {
    console.log(`thorough's time over balanced's: ${spread(over(ratesOf("balanced"), ratesOf("thorough")))}`);
  }
  return results.map(({ name, rates, mAP }) => ({ name, rate: median(rates), mAP }));
}
