import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { jsonLines, onTiny } from "./support/command.js";
import { example, scratch } from "./support/workspace.js";

const bus = example("bus");
const CHOICE = ["--tags", "zork,blip,quux,wug", "--block", "wug", "--min-confidence", "0", "--limit", "1"];

test("it keeps what tag gives, and has a verdict for every other word", async () => {
  const [[explained], [tagged]] = [
    jsonLines(await onTiny(["explain", bus, ...CHOICE, "--json"])),
    jsonLines(await onTiny(["tag", bus, ...CHOICE, "--json"])),
  ];
  const having = (outcome) => explained.shortlist.filter((row) => row.outcome === outcome).map(({ id }) => id);
  expect(explained.tags).toEqual(tagged.tags);
  expect(explained.shortlist).toHaveLength(4);
  expect([having("kept"), having("blocked")]).toEqual([tagged.tags.map(({ id }) => id), ["wug"]]);
});

test("each word gets a heat map of its own, in the vocabulary or not", async () => {
  const cwd = scratch();
  const run = await onTiny(["explain", bus, ...CHOICE, "--word", "zork,wug,c++,c#,../up", "--draw", "maps"], { cwd });
  expect(run).toMatchObject({ status: 0, stdout: expect.stringMatching(/^wug .*dropped: blocked$/m) });
  const pictures = readdirSync(join(cwd, "maps"));
  expect(pictures).toHaveLength(5);
  for (const picture of pictures) expect(run.stdout).toContain(join("maps", picture));
});

test("a heat map never replaces a photo", async () => {
  const cwd = scratch({ "bus-zork.jpg": readFileSync(bus) });
  expect((await onTiny(["explain", bus, ...CHOICE, "--word", "zork"], { cwd })).status).toBe(0);
  expect(readdirSync(cwd).sort()).toEqual(["bus-zork-2.jpg", "bus-zork.jpg"]);
  expect(readFileSync(join(cwd, "bus-zork.jpg")).equals(readFileSync(bus))).toBe(true);
});

test("a photo that cannot be read is named, and fails as it does for tag", async () => {
  const run = await onTiny(["explain", "notes.jpg"], { cwd: scratch({ "notes.jpg": "no picture" }) });
  expect(run).toEqual({ status: 1, stdout: "", stderr: expect.stringMatching(/^fewtags: notes\.jpg: .*FORMAT\)\n$/) });
});
