import { spawn } from "node:child_process";
import { once } from "node:events";
import { Redis } from "ioredis";
import { onTestFinished } from "vitest";
import { packagePath } from "../../src/base/files.js";
import { range } from "../../src/base/math/vectors.js";
import { openQueue } from "../../src/queue/index.js";
import { QueueWorker } from "../../src/queue/worker.js";
import { Engine } from "../../src/tagger/engine.js";
import { ISOLATED } from "./command.js";
import { photoFolder, tagsIn, tinyLibrary } from "./library.js";
import { redisServer } from "./redis-server.js";
import { scratch, tiny } from "./workspace.js";

// All that these start is stopped when the test ends, last first.

export const MACHINE = { ...tiny, precision: "fp32", threads: 1 };

export async function startRedis(settings = {}) {
  const server = await redisServer(scratch(), settings);
  const client = new Redis(server.url, { lazyConnect: true, retryStrategy: () => 20, maxRetriesPerRequest: null });
  client.on("error", () => {});
  onTestFinished(() => {
    client.disconnect();
    return server.kill();
  });
  /** The keys of jobs, and of their pixels, results and strikes. */
  const held = async (part = "") => (await client.keys(`fewtags:*${part}:${"[0-9a-f]".repeat(64)}`)).sort();
  return { ...server, client, held };
}

function listening() {
  const notices = [];
  return { notices, onEvent: (event) => event.type === "notice" && notices.push(event.message) };
}

export async function testQueue(url, options = {}) {
  const { notices, onEvent } = listening();
  const queue = await openQueue(url, { ...options, onEvent });
  onTestFinished(() => queue.close());
  return Object.assign(queue, { notices });
}

/** A worker in this process. Once it has started, `encode(pixels, real)` stands in for its encoder. */
export async function testWorker(url, { encode, ...options } = {}) {
  const { notices, onEvent } = listening();
  let hasStarted = false;
  const worker = await QueueWorker.start(url, { ...MACHINE, ...options, onEvent }, async (machine) => {
    const engine = await Engine.open(machine);
    const real = engine.encode.bind(engine);
    return Object.assign(engine, { encode: (pixels) => (hasStarted && encode ? encode(pixels, real) : real(pixels)) });
  });
  hasStarted = true;
  onTestFinished(() => worker.close());
  return Object.assign(worker, { notices });
}

export function startNode(args, env = {}) {
  const child = spawn(process.execPath, args, { env: { ...process.env, ...ISOLATED, ...env } });
  const run = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"]) {
    child[stream].on("data", (text) => {
      run[stream] += text;
    });
  }
  const ended = once(child, "close").then(([status, signal]) => status ?? signal);
  const kill = (signal = "SIGKILL") => {
    child.kill(signal);
    return ended;
  };
  onTestFinished(() => kill());
  return Object.assign(run, { ended, kill });
}

/** A worker in a process of its own, with four slots. `begun` gives the ids of the jobs that it has begun. */
export function childWorker(url, options = {}) {
  const script = packagePath("test/support/queue-worker.js");
  const run = startNode([script, url, JSON.stringify({ ...MACHINE, lease: 0.5, ...options })]);
  return Object.assign(run, { begun: () => run.stdout.split("\n").slice(0, -1) });
}

export const COUNT = 32;
let local: Promise<object> | undefined;

/** A new folder of COUNT different photos, and the tags that an index with no queue gives them. */
export async function photosAndTags() {
  const folder = await photoFolder(...range(COUNT).map((at) => `${at}.jpg`));
  local ??= tinyLibrary().then((library) => library.index([folder]).then(() => tagsIn(library)));
  return { folder, tags: await local };
}
