import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, statSync, utimesSync } from "node:fs";
import { copyFile, utimes } from "node:fs/promises";
import { afterEach, expect, test, vi } from "vitest";
import { runExifTool } from "../../src/base/exif/exiftool.js";
import { failure } from "../support/files.js";
import { scratchLibrary, shownBy } from "../support/keywords.js";

// These run on Linux. GNU cp stands in for Apple's cp -p and for Windows's CopyFileW, which copy attributes as it does.
const COPYING = "--preserve=all";
const apple = vi.hoisted(() => ({ program: "cp" }));
vi.mock("node:child_process", async (original) => {
  const real = await original();
  const execFile = (program, args, ...rest) =>
    program === "/bin/cp" && args[0] === "-p"
      ? real.execFile(apple.program, [COPYING, ...args.slice(1)], ...rest)
      : real.execFile(program, args, ...rest);
  return { ...real, execFile };
});
vi.mock("node:fs/promises", { spy: true });
vi.mock("../../src/base/exif/exiftool.js", { spy: true });
afterEach(() => vi.unstubAllGlobals());

const TAG = "user.com.apple.metadata:_kMDItemUserTags";
const tagOn = (path) =>
  execFileSync("getfattr", ["--absolute-names", "--only-values", "-n", TAG, path], { encoding: "utf8" });

async function taggedPhotoOn(platform) {
  const library = await scratchLibrary();
  const { path } = await library.add("a.jpg", ["dog"]);
  execFileSync("setfattr", ["-n", TAG, "-v", "Red", path]);
  utimesSync(path, 2e9, 2e9);
  await runExifTool(["-ver"]);
  vi.clearAllMocks();
  apple.program = "cp";
  if (platform === "win32") copyFile.mockImplementation(async (from, to) => execFileSync("cp", [COPYING, from, to]));
  vi.stubGlobal("process", Object.create(process, { platform: { value: platform } }));
  return { ...library, path };
}

test.each(["linux", "darwin", "win32"])("on %s, embedding and undoing keep extended attributes", async (platform) => {
  const { path, write, undo, folder } = await taggedPhotoOn(platform);
  const state = async () => [
    await shownBy("darktable", path),
    tagOn(path),
    statSync(path).mtimeMs,
    readdirSync(folder),
  ];
  expect(await write("lightroom", { embed: true })).toMatchObject({ updated: 1, failed: 0 });
  expect(await state()).toEqual([["fewtags/dog"], "Red", 2e12, ["a.jpg"]]);
  expect(await undo()).toMatchObject({ updated: 1, failed: 0 });
  expect(await state()).toEqual([[], "Red", 2e12, ["a.jpg"]]);
});

test("on macOS, the time is taken back to the creation date, and then moved on for PhotoPrism", async () => {
  const { path, write } = await taggedPhotoOn("darwin");
  const { birthtimeMs } = statSync(path);
  await write("photoprism", { embed: true });
  expect(Number(utimes.mock.calls[0][2]) * 1000).toBeCloseTo(birthtimeMs, 1);
  expect(statSync(path).mtimeMs).toBeGreaterThan(birthtimeMs);
  expect(statSync(path).mtimeMs).toBeLessThan(2e12);
});

test("on Windows, ExifTool is given the creation date", async () => {
  const { path, write } = await taggedPhotoOn("win32");
  const { birthtime } = statSync(path, { bigint: true });
  await write("lightroom", { embed: true });
  const given = runExifTool.mock.calls.flat(2).find((argument) => argument.startsWith("-FileCreateDate"));
  expect(new Date(given.replace(/^.*=(\d+):(\d+):(\d+) /, "$1-$2-$3T"))).toEqual(birthtime);
});

test("on macOS, a photo whose attributes cannot be copied is left as it was", async () => {
  const { path, write, folder } = await taggedPhotoOn("darwin");
  const before = readFileSync(path);
  apple.program = "false";
  expect((await write("lightroom", { embed: true })).changes).toMatchObject([{ error: failure("FILE_UNWRITABLE") }]);
  expect([readFileSync(path), tagOn(path), readdirSync(folder)]).toEqual([before, "Red", ["a.jpg"]]);
});
