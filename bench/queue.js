// npm run bench -- queue FOLDER [workers|transport|indexer|large]..., on a Redis of its own. See docs/machines.md.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { Queue } from "bullmq";
import { Redis } from "ioredis";
import sharp from "sharp";
import { packagePath } from "../dist/base/files.js";
import { range } from "../dist/base/math/vectors.js";
import { openLibrary } from "../dist/library/index.js";
import { mapAsReady } from "../dist/library/indexing/as-ready.js";
import { kindOf, PREFIX, queueName } from "../dist/queue/format.js";
import { openQueue } from "../dist/queue/index.js";
import { decodePhoto } from "../dist/tagger/decode/decode.js";
import { Engine } from "../dist/tagger/engine.js";
import { redisServer } from "../test/support/redis-server.js";
import { median } from "./race.js";

const [ROUNDS, JOBS_A_WORKER, LARGE_PHOTOS] = [5, 40, 300];
const [DELAY_MS, OFFERED, REAL_BAGS, MAX_SECONDS] = [200, [25, 50, 100, 200, 400, 800, 1600, 3200], 20, 10];

const children = new Set();

/** Resolves, once the process has printed its first line, to a function that stops it. */
async function start(script, ...args) {
  const child = spawn(process.execPath, [packagePath(script), ...args], { stdio: ["ignore", "pipe", "inherit"] });
  children.add(child);
  const ended = once(child, "exit");
  await Promise.race([once(child.stdout, "data"), ended.then(() => Promise.reject(new Error(`${script} stopped`)))]);
  return () => child.kill() && ended;
}

async function rateOf(count, work) {
  const startMs = performance.now();
  await work();
  return (1000 * count) / (performance.now() - startMs);
}

function spread(values) {
  return `${median(values).toFixed(2)} (${Math.min(...values).toFixed(2)} to ${Math.max(...values).toFixed(2)})`;
}

/** Real one-thread workers, in a database of their own. The clock starts when a paused queue that holds every job resumes. */
async function crew({ url, engine, pictures }, count) {
  const [own, given] = [`${url}/${count}`, pictures.slice(0, count * JOBS_A_WORKER)];
  const [queue, redis] = [await openQueue(own, { depth: given.length }), new Redis(own)];
  const jobs = new Queue(queueName(kindOf(engine)), { connection: redis, prefix: PREFIX });
  const worker = () => start("dist/cli/main.js", "worker", "--queue", own, "--threads", "1");
  const stops = await Promise.all(range(count).map(worker));
  const rate = async () => {
    await jobs.pause();
    const bags = Promise.all(given.map((pixels) => queue.encoderFor(engine).encode(pixels)));
    while ((await jobs.count()) < given.length) await setTimeout(20);
    return rateOf(given.length, () => jobs.resume().then(() => bags));
  };
  const close = () => Promise.all([...stops.map((stop) => stop()), queue.close(), jobs.close()]);
  return { rate, close: () => close().finally(() => redis.disconnect()) };
}

/** The same work with no queue, which shows what the machine itself gains from a second core. */
async function threads({ pictures }, count) {
  const [engine, given] = [await Engine.open({ threads: count }), pictures.slice(0, count * JOBS_A_WORKER)];
  const rate = () => rateOf(given.length, () => Promise.all(given.map((pixels) => engine.encode(pixels))));
  return { rate, close: () => engine.close() };
}

/** One and two of each, in turn, after a round to warm up. */
async function workers(bench) {
  const contestants = await Promise.all([crew, threads].flatMap((open) => [1, 2].map((count) => open(bench, count))));
  const rates = contestants.map(() => []);
  for (const round of range(1 + ROUNDS)) {
    for (const [at, { rate }] of contestants.entries()) rates[at].push(await rate());
    console.log(`  ${round ? `round ${round}` : "warm-up"}: ${rates.map((all) => all.at(-1).toFixed(2)).join(", ")}`);
  }
  await Promise.all(contestants.map(({ close }) => close()));
  console.log(`  photos a second, median and range of ${ROUNDS} rounds`);
  for (const name of ["workers", "threads with no queue"]) {
    const [one, two] = rates.splice(0, 2).map((all) => all.slice(1));
    const ratios = two.map((rate, at) => rate / one[at]);
    console.log(`  ${name}: one ${spread(one)}, two ${spread(two)}, two over one ${spread(ratios)}`);
  }
}

/** The rate between the end of the first tenth of some work and the moment it is stopped, and this process's CPU time. */
async function steady(total, work) {
  const [stop, marks] = [new AbortController(), []];
  await work(stop.signal, () => {
    const { user, system } = process.cpuUsage();
    marks.push({ ms: performance.now(), cpuMs: (user + system) / 1000 });
    // The last of the work has less behind it, and so goes faster.
    if (marks.length > 0.75 * total || marks.at(-1).ms - marks[0].ms > 1000 * MAX_SECONDS) stop.abort();
  }).catch((error) => {
    if (!stop.signal.aborted) throw error;
  });
  const kept = marks.slice(Math.floor(marks.length / 10));
  const each = (field) => (kept.at(-1)[field] - kept[0][field]) / (kept.length - 1);
  return { rate: 1000 / each("ms"), cpuMs: each("cpuMs") };
}

/** Offers `run` more and more STAND-IN workers, until it uses less than half of them. */
async function saturate({ url, redis, engine, pictures, root }, run) {
  const bags = await Promise.all(pictures.slice(0, REAL_BAGS).map((pixels) => engine.encode(pixels)));
  const [{ model, quality, size }, setup] = [engine, join(root, "stand-in.json")];
  const stored = bags.map((bag) => Buffer.from(bag).toString("base64"));
  writeFileSync(setup, JSON.stringify({ model, quality, size, delayMs: DELAY_MS, bags: stored }));
  for (const offered of OFFERED) {
    await redis.flushall();
    const stop = await start("bench/queue-stand-in.js", url, setup, `${(offered * DELAY_MS) / 1000}`);
    const queue = await openQueue(url);
    const { rate, cpuMs } = await run(queue);
    await Promise.all([queue.close(), stop()]);
    console.log(`  STAND-INS for ${offered} a second: ${rate.toFixed(0)} done, at ${cpuMs.toFixed(1)} ms of CPU each`);
    if (rate < offered / 2) break;
  }
}

/** The queue alone: the pixels are ready, and the bags are dropped. */
function transport(bench) {
  const [{ engine, pictures }, jobs] = [bench, range(1e5)];
  return saturate(bench, (queue) =>
    steady(jobs.length, async (signal, mark) => {
      const encoder = queue.encoderFor(engine);
      const encode = (at) => {
        const data = Buffer.from(pictures[0].data);
        data.writeUInt32LE(at);
        return encoder.encode({ size: engine.size, data }, signal);
      };
      for await (const _ of mapAsReady(jobs, () => encoder.inFlight, encode)) mark();
    }),
  );
}

/** A real indexer, from FOLDER's files to tags in a new catalogue. */
function indexer(bench) {
  const { root, paths } = bench;
  const folders = [...new Set(paths.map((path) => dirname(path)))];
  return saturate(bench, async (queue) => {
    const library = await openLibrary({ catalogue: join(mkdtempSync(join(root, "run-")), "catalogue.sqlite") });
    const index = (signal, onProgress) => library.index(folders, { queue, signal, onProgress });
    return steady(paths.length, index).finally(() => library.close());
  });
}

/** The same for 12 MP JPEGs. Each photo is mirrored to fill the frame, since an enlarged one would be too smooth. */
async function large(bench) {
  const folder = mkdtempSync(join(bench.root, "large-"));
  const paths = bench.paths.slice(0, LARGE_PHOTOS).map((_, at) => join(folder, `${at}.jpg`));
  const fill = (path, at) =>
    sharp(bench.paths[at])
      .resize(640, 480)
      .extend({ right: 4000 - 640, bottom: 3000 - 480, extendWith: "mirror" })
      .jpeg({ quality: 90, optimiseCoding: false })
      .toFile(path);
  const files = await Promise.all(paths.map(fill));
  console.log(`  the median file has ${(median(files.map(({ size }) => size)) / 1e6).toFixed(1)} MB`);
  await indexer({ ...bench, paths });
}

const PARTS = { workers, transport, indexer, large };

export default async function (paths, ...parts) {
  if (!parts.every((part) => part in PARTS)) throw new Error(`the parts are ${Object.keys(PARTS).join(", ")}`);
  const root = mkdtempSync(join(tmpdir(), "fewtags-"));
  const [server, engine] = await Promise.all([redisServer(root), Engine.open({ threads: 1 })]);
  const redis = new Redis(server.url);
  try {
    const decoded = paths.slice(0, 2 * JOBS_A_WORKER).map((path) => decodePhoto(path, engine.size));
    const pictures = (await Promise.all(decoded)).map(({ pixels }) => pixels);
    if (pictures.length < 2 * JOBS_A_WORKER) throw new Error(`it needs ${2 * JOBS_A_WORKER} different photos`);
    console.log(`Redis ${/redis_version:(\S+)/.exec(await redis.info("server"))[1]}, ${engine.id}`);
    for (const [name, run] of Object.entries(PARTS)) {
      if (parts.length > 0 && !parts.includes(name)) continue;
      console.log(`${name}:`);
      await run({ url: server.url, redis, engine, pictures, root, paths });
    }
  } finally {
    for (const child of children) child.kill("SIGKILL");
    redis.disconnect();
    await Promise.all([server.kill(), engine.close()]);
    rmSync(root, { recursive: true });
  }
}
