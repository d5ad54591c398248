import { expect, test } from "vitest";
import { fewtags, jsonLines } from "./support/command.js";
import { scratch } from "./support/workspace.js";

const vocabulary = (args, options) => fewtags(["vocabulary", ...args], options);

test("by default it lists the words below their parents", async () => {
  const run = await vocabulary(["--tags", "zork|blip,quux,wug", "--block", "wug"]);
  expect(run).toEqual({ status: 0, stdout: "zork\nzork > blip\nquux\n", stderr: "" });
});

test("search finds a built-in word, and says when there is none", async () => {
  const [first] = jsonLines(await vocabulary(["search", "BEAGLE", "--json"]));
  expect(first).toMatchObject({ id: "beagle", parents: expect.arrayContaining(["dog", "animal"]) });
  expect(await vocabulary(["search", "zork"])).toEqual({
    status: 0,
    stdout: "",
    stderr: expect.stringMatching(/no word/),
  });
});

test.each(["lightroom", "paths", "csv"])("an export as %s reads back as the same words", async (format) => {
  const { stdout } = await vocabulary(["export", "--format", format, "--tags", "zork|crème,quux"]);
  const run = await vocabulary(["list", "--vocabulary", "words"], { cwd: scratch({ words: stdout }) });
  expect(run.stdout).toBe("zork\nzork > crème\nquux\n");
});
