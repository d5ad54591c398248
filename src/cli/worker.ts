import { Command } from "commander";
import { MACHINE_OPTIONS } from "../base/options/options.js";
import { DEFAULT_LEASE_SECONDS, LEASE_OPTION } from "../queue/options.js";
import { flagsOf, numeric, optionsOf, withMachineFlags } from "./options.js";
import { counted, print } from "./output.js";
import { showingEvents } from "./progress.js";

const SIGNALS = ["SIGINT", "SIGTERM"];

export function workerCommand(): Command {
  const lease = `seconds of silence after which its jobs go to other workers (default: ${DEFAULT_LEASE_SECONDS})`;
  const command = new Command("worker")
    .description("encode photos for `fewtags index --queue` on another machine")
    .requiredOption("--queue <url>", "the Redis that the indexer uses, as redis://host:6379 or rediss://")
    .option("--lease <seconds>", lease, numeric);
  return withMachineFlags(command).action(run);
}

async function run({ queue }: { queue: string }, command: Command): Promise<void> {
  // The config file's words and choices are the indexer's business.
  const machine = Object.entries(await optionsOf(command)).filter(([option]) => option in MACHINE_OPTIONS);
  const options = { ...Object.fromEntries(machine), ...flagsOf(command, LEASE_OPTION) };
  const { startWorker } = await import("../queue/worker.js");
  await showingEvents(async (onEvent) => {
    const worker = await startWorker(queue, { ...options, onEvent });
    // With no listener left, a second signal ends the process at once.
    const stop = () => {
      for (const name of SIGNALS) process.off(name, stop);
      return worker.close();
    };
    for (const name of SIGNALS) process.on(name, stop);
    try {
      await print(`Taking jobs from ${worker.url}, ${worker.slots} at a time.\n`);
      await worker.stopped;
      await print(`Encoded ${counted(worker.encoded, "picture")}.\n`);
    } finally {
      await stop();
    }
  });
}
