import { expect, test } from "vitest";
import { packagePath } from "../src/base/files.js";
import { node } from "./support/command.js";
import { scratch } from "./support/workspace.js";

const check = (files) => node([packagePath("scripts/check-imports.js"), scratch(files)]);

test("a folder may import itself and earlier layers, and a test anything", async () => {
  const files = {
    "index.ts": 'export { a } from "./tagger/a.js";',
    "train/fit/a.ts": 'import "../metrics/b.js"; import { c } from "../../tagger/mil/c.js"; import "node:fs";',
    "page/a.tsx": 'import type {\n  A,\n} from "../server/a.js"; import { b } from "./b.js";',
    "base/a.test.ts": 'import "../cli/main.js";',
  };
  expect(await check(files)).toEqual({ status: 0, stdout: "", stderr: "" });
});

test("every other import is named, and so are a folder with no layer and a circle", async () => {
  const files = {
    "base/later.ts": 'import type {\n  A,\n} from "./math/a.js";',
    "tagger/mil/beside.ts": 'await import("../dpp/greedy.js");',
    "cli/entry.ts": 'export * from "../index.js";',
    "cli/outside.ts": 'import "../../test/a.js";',
    "page/value.tsx": 'import type { A } from "../server/a.js"; import { type B, b } from "../server/b.js";',
    "utils/unknown.ts": "",
    "tagger/encode/early.ts": 'import "../select/a.js";',
    "server/circle.ts": 'import type { A } from "./circle.js";',
  };
  const { status, stderr } = await check(files);
  expect(status).toBe(1);
  for (const file of Object.keys(files))
    expect(stderr.replaceAll("\\", "/")).toContain(`${file.replace(/\.tsx?$/, "")}: `);
});
