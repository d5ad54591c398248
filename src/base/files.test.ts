import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { failure, scratchFile, scratchFolder } from "../../test/support/files.js";
import { bytesOf, exists, packagePath, readText, writeWhole } from "./files.js";

const text = "Výlet 犬\n";

test.each([
  ["UTF-8", text],
  ["UTF-8 with a mark", `\uFEFF${text}`],
  ["UTF-16 LE", Buffer.from(`\uFEFF${text}`, "utf16le")],
  ["UTF-16 BE", Buffer.from(`\uFEFF${text}`, "utf16le").swap16()],
])("readText reads %s", async (_, content) => {
  expect(await readText(scratchFile("a.txt", content), 1)).toBe(text);
});

test.each(["", "a", '<meta charset="latin1">é'])("readText takes %j as it is", async (content) => {
  expect(await readText(scratchFile("a.txt", content), 1)).toBe(content);
});

test.each([
  ["missing.txt", "FILE_NOT_FOUND", "missing.txt"],
  ["large.txt/below", "FILE_NOT_FOUND", "below"],
  [".", "FILE_UNREADABLE", "directory"],
  ["large.txt", "FILE_UNREADABLE", "limit of 1 MB"],
])("readText names why it cannot read %s", async (name, code, message) => {
  const folder = scratchFolder({ "large.txt": Buffer.alloc(1_000_001) });
  await expect(readText(join(folder, name), 1)).rejects.toEqual(failure(code, message));
});

test("writeWhole makes folders, and a failed write leaves the old file and no draft", async () => {
  const folder = join(scratchFolder(), "new");
  await writeWhole(join(folder, "a"), "old");
  function* failing() {
    yield Buffer.from("half");
    throw new Error("disk full");
  }
  await expect(writeWhole(join(folder, "a"), failing())).rejects.toEqual(failure("FILE_UNWRITABLE", "disk full"));
  expect(readdirSync(folder)).toEqual(["a"]);
  expect(readFileSync(join(folder, "a"), "utf8")).toBe("old");
});

test("packagePath starts at the package's root", async () => {
  expect(await exists(packagePath("package.json"))).toBe(true);
  expect(await exists(packagePath("files.ts"))).toBe(false);
});

test("bytesOf keeps to the view", () => {
  expect([...bytesOf(Int8Array.of(1, -1, 3).subarray(1, 2))]).toEqual([255]);
});
