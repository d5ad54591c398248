import type { Command } from "commander";
import { WORKER_OPTIONS } from "../queue/options.js";
import { flagsOf, MACHINE_FLAGS, machineOptionsOf, Subcommand } from "./options.js";
import { counted, print } from "./output.js";
import { showingEvents } from "./progress.js";
import { STOP_SIGNALS } from "./signals.js";

export function workerCommand(): Command {
  return new Subcommand("worker")
    .description("encode photos for `fewtags index --queue` on another machine")
    .requiredOption("--queue <url>", "the Redis that the indexer uses, as redis://host:6379 or rediss://")
    .flags(WORKER_OPTIONS, MACHINE_FLAGS)
    .action(run);
}

async function run({ queue }: { queue: string }, command: Command): Promise<void> {
  const options = { ...(await machineOptionsOf(command)), ...flagsOf(command, WORKER_OPTIONS) };
  const { startWorker } = await import("../queue/worker.js");
  await showingEvents(async (onEvent) => {
    const worker = await startWorker(queue, { ...options, onEvent });
    // With no listener left, a second signal ends the process at once.
    const stop = () => {
      for (const name of STOP_SIGNALS) process.off(name, stop);
      return worker.close();
    };
    for (const name of STOP_SIGNALS) process.on(name, stop);
    try {
      await print(`Taking jobs from ${worker.url}, ${worker.slots} at a time.\n`);
      await worker.stopped;
      await print(`Encoded ${counted(worker.encoded, "picture")}.\n`);
    } finally {
      await stop();
    }
  });
}
