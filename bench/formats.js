// The peak memory of `fewtags tag --threads 2` and every process that it starts, for each photo and then for all.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { basename } from "node:path";
import { packagePath } from "../dist/base/files.js";

/** Resident bytes, from Linux's /proc. Pages that two processes share are counted twice. */
function residentIn(pid) {
  try {
    const children = readdirSync(`/proc/${pid}/task`).flatMap(
      (task) => readFileSync(`/proc/${pid}/task/${task}/children`, "utf8").match(/\d+/g) ?? [],
    );
    const own = 1024 * Number(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]);
    // Between its fork and its exec, a child shows its parent's memory.
    const commandOf = (id) => readFileSync(`/proc/${id}/cmdline`, "utf8");
    return children.reduce((sum, child) => sum + (commandOf(child) === commandOf(pid) ? 0 : residentIn(child)), own);
  } catch {
    return 0;
  }
}

async function measure(name, paths, flags) {
  // The examples come first, so that both threads have the model loaded.
  const args = [packagePath("dist/cli/main.js"), "tag", "--threads", "2", ...flags, packagePath("examples"), ...paths];
  const command = spawn(process.execPath, args, { stdio: ["ignore", "ignore", "inherit"] });
  let peak = 0;
  const timer = setInterval(() => {
    peak = Math.max(peak, residentIn(command.pid));
  }, 20);
  await once(command, "exit");
  clearInterval(timer);
  console.log(`${name}: ${(peak / 1e6).toFixed(0)} MB`);
}

export default async function run(paths, ...flags) {
  await measure("the examples alone", [], flags);
  for (const path of paths) await measure(basename(path), [path], flags);
  if (paths.length > 1) await measure("all", paths, flags);
}
