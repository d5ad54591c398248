import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { packagePath } from "../../src/base/files.js";
import { scratch, tiny } from "./workspace.js";

/** Puts stand-in-driver.cjs behind every provider for one test, and gives a cache that knows no device. */
export function standInDriver(behaviour) {
  const control = join(scratch({ driver: behaviour, "driver.log": "" }), "driver");
  vi.stubEnv("STAND_IN_DRIVER", control);
  vi.stubEnv("NODE_OPTIONS", `--require ${JSON.stringify(packagePath("test/support/stand-in-driver.cjs"))}`);
  onTestFinished(() => void vi.unstubAllEnvs());
  return {
    cacheDir: cacheWithoutDevices(),
    becomes: (next) => writeFileSync(control, next),
    /** What it has done since this was last called. */
    events() {
      const lines = readFileSync(`${control}.log`, "utf8").split("\n").slice(0, -1);
      writeFileSync(`${control}.log`, "");
      return lines;
    },
  };
}

/** The tiny model's converted graphs and built-in words. */
export function cacheWithoutDevices() {
  const folder = scratch();
  const filter = (path) => !/device-v|text-v|\.tmp$|calibrating-/.test(path);
  for (const part of ["lexicons", "graphs"])
    cpSync(join(tiny.cacheDir, part), join(folder, part), { recursive: true, filter });
  return folder;
}
