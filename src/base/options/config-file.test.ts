import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { failure, SAVED_AS, scratchFile, scratchFolder } from "../../../test/support/files.js";
import { readConfig } from "./config-file.js";
import { cacheFolder } from "./folders.js";

const userFolders = vi.hoisted(() => ({ cache: "/user/cache", config: "" }));
vi.mock("env-paths", () => ({ default: () => userFolders }));
afterEach(() => vi.unstubAllEnvs());

test.each(SAVED_AS)("reads a file saved with %s", async (_, save) => {
  const path = scratchFile("c.json", save('{\n"version": 1,\n"limit": 5,\n"block": ["café"]\n}\n'));
  expect(await readConfig(path)).toEqual({ limit: 5, block: ["café"] });
});

test("paths start at the file's folder, or at home", async () => {
  const path = scratchFile(
    "c.json",
    '{"vocabulary": "a.csv", "model": "~/$&", "language": "nl.TXT", "add": ["a.txt"]}',
  );
  expect(await readConfig(path)).toEqual({
    vocabulary: join(dirname(path), "a.csv"),
    model: join(homedir(), "$&"),
    language: join(dirname(path), "nl.TXT"),
    add: ["a.txt"],
  });
});

test("the chosen file comes before FEWTAGS_CONFIG, and that before the user's own, which may be missing", async () => {
  vi.stubEnv("FEWTAGS_CONFIG", "");
  userFolders.config = scratchFolder();
  expect(await readConfig()).toEqual({});
  userFolders.config = scratchFolder({ "config.json": '{"limit": 1}' });
  expect(await readConfig()).toEqual({ limit: 1 });
  vi.stubEnv("FEWTAGS_CONFIG", scratchFile("c.json", '{"limit": 2}'));
  expect(await readConfig()).toEqual({ limit: 2 });
  expect(await readConfig(scratchFile("c.json", "\n"))).toEqual({});
  await expect(readConfig(join(scratchFolder(), "c.json"))).rejects.toEqual(failure("FILE_NOT_FOUND", "c.json"));
});

test("the cache is the chosen folder, else FEWTAGS_CACHE_DIR, else the user's own", () => {
  vi.stubEnv("FEWTAGS_CACHE_DIR", "");
  expect(cacheFolder()).toBe(resolve("/user/cache"));
  vi.stubEnv("FEWTAGS_CACHE_DIR", "named");
  expect([cacheFolder(), cacheFolder("chosen")]).toEqual([resolve("named"), resolve("chosen")]);
});

test.each([
  ["[]", "c.json: it must hold a JSON object"],
  ["null", "it must hold a JSON object"],
  ['{"version": 2}', "it has version 2, and this release reads 1"],
  ['{"limt": 2}', 'there is no option "limt"'],
  ['{"limit": "2"}', "limit must be a whole number"],
  ['\n{\n"limit": 2,\n}', "line 4"],
  ['{\n"model": "C:\\models"\n}', "line 2"],
])("%j is refused", async (text, message) => {
  await expect(readConfig(scratchFile("c.json", text))).rejects.toEqual(failure("INVALID_CONFIG", message));
});
