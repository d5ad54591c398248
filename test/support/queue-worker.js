// node queue-worker.js URL OPTIONS: a worker on the tiny model that takes `delayMs` longer for each picture, and is
// killed in the middle of the one whose SHA-256 is `poison`. It prints a line as it begins each.
import { setTimeout } from "node:timers/promises";
import { jobIdOf } from "../../dist/queue/format.js";
import { QueueWorker } from "../../dist/queue/worker.js";
import { Engine } from "../../dist/tagger/engine.js";

const { delayMs = 0, poison, ...options } = JSON.parse(process.argv[3]);
let hasStarted = false;
await QueueWorker.start(process.argv[2], options, async (machine) => {
  const engine = await Engine.open(machine);
  const { model, quality, size } = engine;
  const encode = async (pixels) => {
    if (!hasStarted) return engine.encode(pixels);
    const id = jobIdOf(pixels.data);
    console.log(id);
    await setTimeout(id === poison ? delayMs / 2 : delayMs);
    if (id === poison) process.kill(process.pid, "SIGKILL");
    return engine.encode(pixels);
  };
  return { model, quality, size, threads: 2, inFlight: 4, encode, close: () => engine.close() };
});
hasStarted = true;
