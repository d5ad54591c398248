import type { Command } from "commander";
import { pick } from "../base/options/option.js";
import { MACHINE_OPTIONS } from "../base/options/options.js";
import { cudaFolder } from "../tagger/model/device/cuda-files.js";
import type { InstallOptions } from "../tagger/model/device/install-cuda.js";
import { CONFIG_FLAG, Subcommand, taggerOptionsOf } from "./options.js";
import { print, printable, SOME_FAILED, warn } from "./output.js";
import { showingEvents } from "./progress.js";

export function installCudaCommand(): Command {
  return new Subcommand("install-cuda")
    .description("fetch ONNX Runtime's CUDA provider, which --device cuda needs")
    .option("--from <source>", "another NuGet feed's index.json, or the package's .nupkg file")
    .option("--sha256 <hex>", "refuse a package with any other SHA-256")
    .option("--force", "replace the libraries if they are there already")
    .flags(pick(MACHINE_OPTIONS, "offline"), CONFIG_FLAG)
    .action(run);
}

async function run({ from, sha256, force }: InstallOptions, command: Command): Promise<void> {
  const { offline } = await taggerOptionsOf(command);
  const { installCuda } = await import("../tagger/model/device/install-cuda.js");
  const { checkStart } = await import("../tagger/model/device/trial.js");
  const folder = cudaFolder();
  const isNew = await showingEvents((onEvent) => installCuda(folder, { from, sha256, force, offline, onEvent }));
  await print(`The CUDA provider is ${isNew ? "now" : "already"} in ${printable(folder)}\n`);
  const fault = await checkStart("cuda");
  if (fault) {
    process.exitCode = SOME_FAILED;
    warn(`It does not start yet: ${fault.cause}; ${fault.remedy}.`);
  } else await print('It starts. "fewtags doctor" checks it against the CPU, and --device cuda uses it.\n');
}
