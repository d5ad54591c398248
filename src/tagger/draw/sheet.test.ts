import { join } from "node:path";
import { expect, test } from "vitest";
import { flatPicture, inspectPicture } from "../../../test/support/pictures.js";
import { scratch } from "../../../test/support/workspace.js";
import { range } from "../../base/math/vectors.js";
import { drawSheet } from "./sheet.js";

const path = join(scratch({ "a.png": await flatPicture(300, 200).png().toBuffer() }), "a.png");
const rowOf = (names, right = true) => ({
  path,
  truth: ["dog"],
  methods: [{ name: "MIL", tags: names.map((name) => ({ name, right })) }],
});
const draw = async (rows) => inspectPicture(await drawSheet(rows));

test("each photo has a row", async () => {
  const { height, lightAt } = await draw([rowOf(["dog"]), rowOf([])]);
  expect([0.25, 0.5, 0.75].map((share) => lightAt(140, share * height) < 10)).toEqual([true, false, true]);
});

test("right and wrong differ in shape, not only in colour", async () => {
  const darkPixels = async (right) => {
    const { width, height, lightAt } = await draw([rowOf([""], right)]);
    return new Set(range(width * height).filter((i) => lightAt(i % width, i / width) < 150));
  };
  const [tick, cross] = [await darkPixels(true), await darkPixels(false)];
  expect([...cross].filter((pixel) => !tick.has(pixel)).length).toBeGreaterThan(20);
});

test("many tags wrap, and any name can be drawn", async () => {
  const names = range(10).flatMap(() => ["</svg><b>fish & chips", "自転車 a\u0000b", "long ".repeat(100)]);
  expect((await draw([rowOf(names)])).height).toBeGreaterThan((await draw([rowOf(["dog"])])).height);
});
