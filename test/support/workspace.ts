import { cpSync, mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { inject } from "vitest";
import { packagePath } from "../../src/base/files.js";

/** The `model` and `cacheDir` options for the prepared tiny model. */
export const tiny = inject("tiny");

export function example(name) {
  return packagePath(`examples/${name}.jpg`);
}

/** A new folder, which is removed when the run ends. `files` maps relative paths to their content. */
export function scratch(files = {}) {
  const folder = mkdtempSync(join(inject("root"), "scratch-"));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

/** A cache for the tiny model that knows the built-in words, and has no graphs and no other word. */
export function freshCache() {
  const folder = scratch();
  cpSync(join(tiny.cacheDir, "lexicons"), join(folder, "lexicons"), { recursive: true });
  return folder;
}
