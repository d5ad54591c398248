import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { packagePath } from "../src/base/files.js";
import { fewtags, onTiny } from "./support/command.js";
import { example, scratch } from "./support/workspace.js";

const cwd = scratch({ "a.jpg": readFileSync(example("bus")), "none/notes.txt": "", "bad.json": '{\n"limit": "3"}' });

test("--version and --help succeed", async () => {
  const { version } = JSON.parse(readFileSync(packagePath("package.json"), "utf8"));
  expect(await fewtags(["--version"])).toEqual({ status: 0, stdout: `${version}\n`, stderr: "" });
  expect(await fewtags(["tag", "--help"])).toMatchObject({ status: 0, stdout: expect.stringContaining("--limit <n>") });
});

test.each([
  ["tga", /unknown command 'tga'/],
  ["tag", /missing required argument/],
  ["tag a.jpg --limt 3", /unknown option '--limt'.*--limit/],
  ["tag a.jpg --limit many", /--limit must be a whole number from 1 up, not 'many'/],
  ["tag a.jpg --min-confidence 50", /--min-confidence must be a number from 0 to 1, not 50/],
  ["tag a.jpg --precision fp16", /--precision must be int8 or fp32/],
  ["tag a.jpg --device gpu", /--device must be cpu or auto or cuda/],
  ["tag a.jpg --tags a --vocabulary b", /--tags or --vocabulary, not both/],
  ["tag a.jpg --tags ,", /no tags/],
  ["tag a.jpg --vocabulary gone.txt", /no such file or folder: gone\.txt/],
  ["tag a.jpg --config bad.json", /bad\.json: limit must be/],
  ["tag a.jpg --model none", /cannot use none as a model folder/],
  ["tag a.jpg --draw a.jpg", /cannot write in a\.jpg/],
  ["tag a.jpg --cache-dir a.jpg", /cannot write .*a\.jpg/],
  ["tag gone.jpg", /no such file or folder: gone\.jpg/],
  ["tag none", /no photos in none/],
  ["explain gone.jpg --model none", /no such file or folder: gone\.jpg/],
  ["explain a.jpg --model none --vocabulary gone.txt", /no such file or folder: gone\.txt/],
  ["evaluate none", /labels\.jsonl/],
])("fewtags %s: one line, and status 2", async (line, message) => {
  const run = await onTiny(line.split(" "), { cwd });
  expect(run).toEqual({ status: 2, stdout: "", stderr: expect.stringMatching(/^fewtags: .+\n$/) });
  expect(run.stderr).toMatch(message);
});
