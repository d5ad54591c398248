// Kills `index` and `write` at random moments, FEWTAGS_KILLS or 50 times, with the checks of test/kills.test.ts.
import { spawnSync } from "node:child_process";
import { packagePath } from "../dist/base/files.js";

export default function () {
  const count = process.env.FEWTAGS_KILLS ?? "50";
  console.log(`${count} kills, with a STAND-IN encoder: the tests' tiny model`);
  const vitest = packagePath("node_modules/vitest/vitest.mjs");
  const { status } = spawnSync(process.execPath, [vitest, "run", "test/kills.test.ts", "--reporter=verbose"], {
    cwd: packagePath("."),
    env: { ...process.env, FEWTAGS_KILLS: count },
    stdio: "inherit",
  });
  process.exitCode = status ?? 1;
}
