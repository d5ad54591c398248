import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { packagePath } from "../src/base/files.js";
import { scratchFile } from "./support/files.js";

test("docs/flags.md is what `npm run flags` writes", () => {
  const fresh = scratchFile("flags.md", "");
  execFileSync(process.execPath, [packagePath("scripts/build-flags.js"), fresh]);
  const kept = readFileSync(packagePath("docs/flags.md"), "utf8").replaceAll("\r\n", "\n");
  expect(kept).toBe(readFileSync(fresh, "utf8"));
});
