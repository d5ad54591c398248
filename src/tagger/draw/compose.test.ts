import { readFileSync } from "node:fs";
import { join } from "node:path";
import sharp from "sharp";
import { expect, test } from "vitest";
import { failure, scratchFile, scratchFolder } from "../../../test/support/files.js";
import { compose, renderText, savePicture, stretch } from "./compose.js";

const ground = { width: 3, height: 1, colour: "#00f" };
const red = { width: 1, height: 1, data: Uint8Array.of(255, 0, 0) };

test("layers land where they are put", async () => {
  const svg = '<svg xmlns="http://www.w3.org/2000/svg" width="1" height="1"><path d="M0 0h1v1H0z" fill="#0f0"/></svg>';
  const layers = [red, svg].map((content, index) => ({ content, left: index + 0.6, top: 0 }));
  const pixels = await sharp(await compose(ground, layers, "png"))
    .removeAlpha()
    .raw()
    .toBuffer();
  expect([...pixels]).toEqual([0, 0, 255, 255, 0, 0, 0, 255, 0]);
});

test("stretch fills the size", async () => {
  expect([...(await stretch(red, 2, 1)).data]).toEqual([255, 0, 0, 255, 0, 0]);
});

test("markup in a label is drawn as text, and a long label is cut", async () => {
  const widthOf = async (text, most = 999) => (await renderText(text, 12, "#fff", most)).width;
  expect(await widthOf("<i>R&D</i>")).toBeGreaterThan(2 * (await widthOf("R&D")));
  expect(await widthOf("a long\nlabel", 20)).toBe(20);
});

test.each(["jpeg", "png"])("a drawn %s may be replaced, and anything else may not", async (format) => {
  const [first, second] = await Promise.all([3, 4].map((width) => compose({ ...ground, width }, [], format)));
  const path = join(scratchFolder(), "new", "a");
  await savePicture(path, first);
  await savePicture(path, second);
  expect(readFileSync(path)).toEqual(second);
  for (const content of [await sharp(first).toBuffer(), Buffer.from("notes")]) {
    const own = scratchFile("a", content);
    await expect(savePicture(own, first)).rejects.toEqual(failure("FILE_UNWRITABLE", "not drawn by fewtags"));
    expect(readFileSync(own)).toEqual(content);
  }
});
