import { readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { learnCommand } from "../src/cli/learn.js";
import { readHead } from "../src/mil/head.js";
import { inProcess } from "./support/command.js";
import { kennel, keyword, named } from "./support/kennel.js";
import { edit, IPTC, shownBy } from "./support/keywords.js";
import { tagsIn } from "./support/library.js";

const [REX, TOM, OTHERS] = [named("rex", 10), named("tom", 10), named("other", 30)];
const ALL = [...REX, ...TOM, ...OTHERS];
const reasonsOf = ({ leftOut }) => Object.fromEntries(leftOut.map(({ word, reason }) => [word, reason]));

test("a pet's name is learned from some of its photos, and is then tagged, found and written", async () => {
  const { library, catalogue, at, found } = await kennel(ALL);
  const before = await tagsIn(library);
  for (const name of REX.slice(0, 5)) keyword(at(name), "Pets|Rex", "2019", "darktable|format|jpg");
  for (const name of REX.slice(5, 7)) await edit(at(name), `-${IPTC}=rex`);
  for (const name of OTHERS.slice(0, 8)) keyword(at(name), "Favourite");
  for (const name of TOM) keyword(at(name), "fewtags|Tom", "darktable|changed");
  keyword(at(OTHERS[8]), "Once");

  const run = (...flags) => inProcess(learnCommand, ["--catalogue", catalogue, ...flags]);
  const dry = JSON.parse((await run("--dry-run", "--json")).stdout);
  expect(dry).toMatchObject({ improved: true, head: null, pictures: { total: 50, keyworded: 16, unread: 0 } });
  expect(dry.words.map(({ word }) => word).sort()).toEqual(["Pets", "Pets|Rex"]);
  expect(dry.words[0]).toMatchObject({ examples: 7, before: { found: 0 }, after: { found: 7, others: 3 } });
  expect(reasonsOf(dry)).toEqual({ 2019: "date", Favourite: "not-visible", Once: "too-few" });
  expect(await tagsIn(library)).toEqual(before);

  const { status, stdout } = await run();
  expect(status).toBe(0);
  expect(stdout).toMatch(/Pets\|Rex +given +7 +0 +0 → 7[\s\S]*mistakes: 14.0 before[\s\S]*retagged with/);
  expect(await found("Rex")).toEqual(REX);
  expect(await found("pets")).toEqual(REX);
  for (const [name, tags] of Object.entries(await tagsIn(library)))
    expect(tags.filter(({ id }) => id !== "Pets|Rex")).toEqual(before[name]);

  // What we write is never learned from, so nothing changes.
  await library.write([], { for: "darktable" });
  expect(await shownBy("darktable", at(REX[9]))).toContain("fewtags/Pets/Rex");
  const again = await library.learn();
  expect(again).toMatchObject({ improved: false, head: null, words: [{ examples: 7, changed: false }, {}] });
  expect(readdirSync(`${catalogue}.heads`)).toHaveLength(1);

  // To take our keyword out of a file is to reject it.
  keyword(at(REX[9]), "Favourite");
  const { words } = await library.learn();
  expect(words.find(({ word }) => word === "Pets|Rex")).toMatchObject({ examples: 7, rejections: 1 });
  expect(await found("Rex")).not.toContain(REX[9]);
});

test("corrections teach a new word, and make a wrong one rarer only on photos like those rejected", async () => {
  const { library, at, found } = await kennel(ALL, { tags: ["animal|dog"], minConfidence: 0 });
  expect(await found("dog")).toHaveLength(50);
  await library.review(TOM.slice(0, 7).map(at), { accept: ["Tom"] });
  const { head } = await library.learn();
  expect((await readHead(head)).probes).toEqual([{ path: ["Tom"], effect: "give" }]);
  await library.index([], { minConfidence: 0.65 });
  expect(await found("Tom")).toEqual(TOM);
});

test("a word outlasts a drive that is away, and goes when its keywords do", async () => {
  const { library, folder, at, found } = await kennel([...REX, ...OTHERS]);
  for (const name of REX.slice(0, 7)) keyword(at(name), "Rex");
  writeFileSync(`${at(OTHERS[0])}.xmp`, "<x:xmpmeta");
  expect(await library.learn()).toMatchObject({
    improved: true,
    pictures: { unread: 1 },
    failures: [{ path: at(OTHERS[0]) }],
  });

  renameSync(folder, `${folder}-away`);
  expect(await library.learn()).toMatchObject({ improved: false, pictures: { unread: 40 }, failures: [] });
  expect(await found("Rex")).toEqual(REX);

  renameSync(`${folder}-away`, folder);
  for (const name of REX.slice(0, 7)) rmSync(`${at(name)}.xmp`);
  expect(await library.learn()).toMatchObject({ improved: true, forgotten: ["Rex"], words: [] });
  expect(await found("Rex")).toEqual([]);
});

test("a blocked word is not learned, and a run that is stopped saves nothing", async () => {
  const { library, at, found } = await kennel(ALL, { block: ["Tom"] });
  await library.review(TOM.slice(0, 7).map(at), { accept: ["Tom"] });
  await library.review(REX.slice(0, 7).map(at), { accept: ["dog|Rex"] });
  const stop = new AbortController();
  const onProgress = ({ stage }) => stage === "fitting" && stop.abort(new Error("stopped"));
  await expect(library.learn([], { signal: stop.signal, onProgress })).rejects.toThrow("stopped");
  await library.index();
  expect(await found("Rex")).toEqual(REX.slice(0, 7));

  expect(reasonsOf(await library.learn())).toMatchObject({ Tom: "blocked" });
  expect(await found("Tom")).toEqual(TOM.slice(0, 7));
  expect(await found("Rex and dog and animal")).toEqual(REX);
});
