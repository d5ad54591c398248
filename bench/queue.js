// npm run bench -- queue FOLDER [workers|saturation], on a Redis of its own. docs/machines.md describes both.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { Queue } from "bullmq";
import { Redis } from "ioredis";
import { packagePath } from "../dist/core/files.js";
import { decodePhoto } from "../dist/image/decode.js";
import { mapAsReady } from "../dist/library/as-ready.js";
import { openLibrary } from "../dist/library/index.js";
import { range } from "../dist/math/vectors.js";
import { kindOf, PREFIX, queueName } from "../dist/queue/format.js";
import { openQueue } from "../dist/queue/index.js";
import { Engine } from "../dist/tagger/engine.js";
import { redisServer } from "../test/support/redis-server.js";
import { median } from "./race.js";

const [ROUNDS, JOBS_A_WORKER] = [5, 30];
const [DELAY_MS, OFFERED, REAL_BAGS, MOST_SECONDS] = [200, [20, 50, 100, 200, 400, 800, 1600], 20, 8];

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

/** One and two real one-thread workers, in turn. The clock starts when a paused queue that holds every job resumes. */
async function workers({ url, redis, engine, pictures }) {
  const queue = await openQueue(url, { depth: 2 * JOBS_A_WORKER });
  const jobs = new Queue(queueName(kindOf(engine)), { connection: redis, prefix: PREFIX });
  const worker = () => start("dist/cli/main.js", "worker", "--queue", url, "--threads", "1");
  const drain = async (count) => {
    await jobs.pause();
    const bags = Promise.all(pictures.slice(0, count).map((pixels) => queue.encoderFor(engine).encode(pixels)));
    while ((await jobs.count()) < count) await setTimeout(20);
    return rateOf(count, () => jobs.resume().then(() => bags));
  };
  const [stopFirst, one, two] = [await worker(), [], []];
  for (const _ of range(ROUNDS)) {
    one.push(await drain(JOBS_A_WORKER));
    const stopSecond = await worker();
    two.push(await drain(2 * JOBS_A_WORKER));
    await stopSecond();
  }
  await Promise.all([stopFirst(), queue.close(), jobs.close()]);
  console.log(`photos a second, median and range of ${ROUNDS}: one worker ${spread(one)}, two ${spread(two)}`);
  console.log(`two over one: ${spread(two.map((rate, at) => rate / one[at]))}`);
}

/** The rate between the end of the first tenth of some work and the moment it is stopped, and this process's CPU time. */
async function steady(total, work) {
  const [stop, marks] = [new AbortController(), []];
  await work(stop.signal, () => {
    const { user, system } = process.cpuUsage();
    marks.push({ ms: performance.now(), cpuMs: (user + system) / 1000 });
    // The last of the work has less behind it, and so goes faster.
    if (marks.length > 0.75 * total || marks.at(-1).ms - marks[0].ms > 1000 * MOST_SECONDS) stop.abort();
  }).catch((error) => {
    if (!stop.signal.aborted) throw error;
  });
  const kept = marks.slice(Math.floor(marks.length / 10));
  const each = (field) => (kept.at(-1)[field] - kept[0][field]) / (kept.length - 1);
  return `${(1000 / each("ms")).toFixed(0)} a second, ${each("cpuMs").toFixed(1)} ms of CPU each`;
}

/** Offers more and more STAND-IN workers to the queue alone, and to a real indexer on FOLDER. */
async function saturation({ url, redis, engine, pictures, root, paths }) {
  const bags = await Promise.all(pictures.slice(0, REAL_BAGS).map((pixels) => engine.encode(pixels)));
  const { model, quality, size } = engine;
  const setup = {
    model,
    quality,
    size,
    delayMs: DELAY_MS,
    bags: bags.map((bag) => Buffer.from(bag).toString("base64")),
  };
  writeFileSync(join(root, "stand-in.json"), JSON.stringify(setup));
  console.log(`a STAND-IN encoder gives real bags after ${DELAY_MS} ms`);

  const queueAlone = (queue) =>
    steady(1e5, async (signal, mark) => {
      const encoder = queue.encoderFor(engine);
      const encode = (at) => {
        const data = Buffer.from(pictures[0].data);
        data.writeUInt32LE(at);
        return encoder.encode({ size, data }, signal);
      };
      for await (const _ of mapAsReady(range(1e5), () => encoder.inFlight, encode)) mark();
    });
  const indexer = async (queue) => {
    const library = await openLibrary({ catalogue: join(mkdtempSync(join(root, "run-")), "catalogue.sqlite") });
    const folders = [...new Set(paths.map((path) => dirname(path)))];
    const index = (signal, onProgress) => library.index(folders, { queue, signal, onProgress });
    return steady(paths.length, index).finally(() => library.close());
  };
  for (const offered of OFFERED) {
    // Beyond this, the indexer's photos would all be in the queue at once.
    const runs = (4 * offered * DELAY_MS) / 1000 < paths.length / 4 ? { queueAlone, indexer } : { queueAlone };
    for (const [name, run] of Object.entries(runs)) {
      await redis.flushall();
      const threads = `${(offered * DELAY_MS) / 1000}`;
      const stop = await start("bench/queue-stand-in.js", url, join(root, "stand-in.json"), threads);
      const queue = await openQueue(url);
      console.log(`${offered} a second offered, ${name}: ${await run(queue)}`);
      await Promise.all([queue.close(), stop()]);
    }
  }
  console.log(`Redis at its fullest: ${/used_memory_peak_human:(\S+)/.exec(await redis.info("memory"))[1]}`);
}

export default async function (paths, part) {
  const root = mkdtempSync(join(tmpdir(), "fewtags-"));
  const [server, engine] = await Promise.all([redisServer(root), Engine.open({ threads: 1 })]);
  const redis = new Redis(server.url);
  try {
    const decoded = paths.slice(0, 2 * JOBS_A_WORKER).map((path) => decodePhoto(path, engine.size));
    const pictures = (await Promise.all(decoded)).map(({ pixels }) => pixels);
    if (pictures.length < 2 * JOBS_A_WORKER) throw new Error(`it needs ${2 * JOBS_A_WORKER} different photos`);
    console.log(`Redis ${/redis_version:(\S+)/.exec(await redis.info("server"))[1]}, ${engine.id}`);
    for (const [name, run] of Object.entries({ workers, saturation }))
      if ((part ?? name) === name) await run({ url: server.url, redis, engine, pictures, root, paths });
  } finally {
    for (const child of children) child.kill("SIGKILL");
    redis.disconnect();
    await Promise.all([server.kill(), engine.close()]);
    rmSync(root, { recursive: true });
  }
}
