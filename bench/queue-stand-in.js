// node queue-stand-in.js URL SETUP THREADS: a real worker, each of whose threads waits and then gives a stored bag.
import { readFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { Limiter } from "../dist/base/concurrency.js";
import { QueueWorker } from "../dist/queue/worker.js";

const [url, path, count] = process.argv.slice(2);
const { bags, delayMs, ...kind } = JSON.parse(readFileSync(path, "utf8"));
const [stored, threads] = [bags.map((bag) => Buffer.from(bag, "base64")), Number(count)];
const limiter = new Limiter(threads);
let given = 0;
const encode = () => limiter.run(() => setTimeout(delayMs, stored[given++ % stored.length]));
await QueueWorker.start(url, {}, async () => ({ ...kind, threads, inFlight: 2 * threads, encode, close() {} }));
console.log("Ready");
