import { cpSync, mkdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { photoFolder, tagsIn, tinyLibrary } from "./support/library.js";

const EMBED = { for: "darktable", embed: true };

async function excluding(exclude, secret = "p/private/s.jpg") {
  const [root, library] = [await photoFolder("p/a.jpg", "p/2020/b.png", "p/2020/c.jpg", secret), await tinyLibrary()];
  const at = (name) => join(root, name);
  await library.index([at("p")], { exclude: exclude.map((glob) => glob.replace("ROOT", root)) });
  const names = async () =>
    Object.keys(await tagsIn(library))
      .map((key) => key.split("/").at(-1))
      .sort();
  return { library, at, names, bytes: readFileSync(at(secret)) };
}

test("a dry run remembers nothing, and exclusions add up until they are taken back", async () => {
  const { library, at, names, bytes } = await excluding(["private"]);
  const settings = (await library.status()).settings;
  const trial = await library.write(
    [at("p/2020")],
    { for: "darktable", dryRun: true },
    { exclude: ["*.png"], limit: 1 },
  );
  expect([trial.photos, await names()]).toEqual([1, ["a.jpg", "b.png", "c.jpg"]]);
  expect(await library.write([at("p")], EMBED)).toMatchObject({ photos: 3, added: 6 });
  expect(readFileSync(at("p/private/s.jpg"))).toEqual(bytes);
  expect(await library.status()).toMatchObject({ sources: [{ exclude: ["private"] }] });
  expect((await library.status()).settings).toEqual(settings);
  await library.index([], { exclude: ["*.png"] });
  expect(await names()).toEqual(["a.jpg", "c.jpg"]);
  await library.index([], { include: ["Private/"] });
  expect(await names()).toEqual(["a.jpg", "c.jpg", "s.jpg"]);
});

test("an exclusion holds even if its run gets no further", async () => {
  const { library, at, names } = await excluding([]);
  await expect(library.index([], { exclude: ["private"], model: at("no-model") })).rejects.toThrow();
  await library.index();
  expect(await names()).not.toContain("s.jpg");
});

function acrossDrives(from, to) {
  cpSync(from, to, { recursive: true });
  rmSync(from, { recursive: true });
}

test.each(
  [
    ["private", "p/private/s.jpg", "p", "q", "q", "q/private/s.jpg"],
    ["s.jpg", "p/private/s.jpg", "p", "all/q", "all", "all/q/private/s.jpg"],
    ["ROOT/p/private", "p/private/s.jpg", "p", "q", "q", "q/private/s.jpg"],
    ["p/2020/scans/**", "p/2020/scans/s.jpg", "p", "q", "q/2020", "q/2020/scans/s.jpg"],
    ["2020/s.jpg", "p/2020/s.jpg", "p/2020", "p/old", "p", "p/old/s.jpg"],
    ["private", "p/2020/private/s.jpg", "p/2020", "r {1}", "r {1}", "r {1}/private/s.jpg"],
  ].flatMap((row) => [renameSync, acrossDrives].map((move) => [...row, move])),
)("the exclusion %s of %s follows %s to %s (%#)", async (glob, secret, from, to, written, moved, move) => {
  const { library, at, names, bytes } = await excluding([glob], secret);
  mkdirSync(at("all"));
  move(at(from), at(to));
  expect((await library.write([at(written)], EMBED)).updated).toBeGreaterThan(1);
  await library.index();
  expect([readFileSync(at(moved)), await names()]).toEqual([bytes, expect.not.arrayContaining(["s.jpg"])]);
});

test("an excluded folder stays out under another name, until it is included", async () => {
  const { library, at, names } = await excluding(["private"]);
  renameSync(at("p/private"), at("p/2020/ours"));
  await library.index();
  expect(await names()).not.toContain("s.jpg");
  await library.index([], { include: [at("p/2020/ours")] });
  await library.index();
  expect(await names()).toContain("s.jpg");
});

test("one photo that moves to another library takes no exclusion with it", async () => {
  const { library, at } = await excluding(["*.png"]);
  mkdirSync(at("r"));
  renameSync(at("p/a.jpg"), at("r/a.jpg"));
  await library.index([at("r")]);
  expect((await library.status()).sources.map(({ exclude }) => exclude)).toEqual([["*.png"], []]);
});

test("a folder that was forgotten is still without what it excluded when it is added again", async () => {
  const { library, at, names } = await excluding(["private"]);
  await library.forget([at("p")]);
  await library.index([at("p")]);
  expect(await names()).not.toContain("s.jpg");
});
