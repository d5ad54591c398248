import { rmSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { noisePixels } from "../../../test/support/numbers.js";
import { TINY } from "../../../test/support/tiny-model.js";
import { scratch, tiny } from "../../../test/support/workspace.js";
import { range } from "../../base/math/vectors.js";
import { int8Product } from "../../base/onnx/products.js";
import { productsSaturate } from "../../base/onnx/saturation.js";
import { folderModel } from "./folder-model.js";
import { knownVisionSetup, setUpVision } from "./vision-setup.js";

vi.mock("../../base/onnx/products.js", async (original) => ({ ...(await original()), int8Product: vi.fn() }));
vi.mock("../../base/onnx/saturation.js");
const real = await vi.importActual("../../base/onnx/products.js");

const { vision } = await folderModel(tiny.model, tiny);
const samples = range(3).map((seed) => noisePixels(seed, TINY.grid * TINY.patch));

/** Plays a processor on which weights beyond `safeLimit` give wrong products. */
function playProcessor(safeLimit) {
  int8Product.mockImplementation((maxima, limit) => real.int8Product(maxima, limit > safeLimit ? 1000 : 63));
}

test.each([
  [127, "int8", undefined],
  [63, "int7", expect.stringMatching(/off on this processor \(cosine -?0\.\d+ .*7-bit weights/)],
  [0, "fp32", expect.stringMatching(/off on this processor \(cosine -?0\.\d+ .*fp32/)],
])("where weights up to %i are safe, %s is used and remembered", async (safeLimit, arithmetic, notice) => {
  const cacheDir = scratch();
  playProcessor(safeLimit);
  expect(await knownVisionSetup(vision, "int8", cacheDir)).toBeUndefined();
  const setup = await setUpVision(vision, "int8", cacheDir, samples);
  expect(setup).toEqual({ arithmetic, notice, graphs: expect.anything() });
  for (const stage of setup.graphs.backbone) expect(stage).toContain(arithmetic);
  expect(await knownVisionSetup(vision, "int8", cacheDir)).toEqual(setup);
});

test("a processor that is known to clip goes straight to 7-bit weights, with no notice", async () => {
  playProcessor(63);
  productsSaturate.mockResolvedValueOnce(true);
  expect(await setUpVision(vision, "int8", scratch(), samples)).toMatchObject({
    arithmetic: "int7",
    notice: undefined,
  });
});

test("fp32 needs no samples, does not stand in for int8, and is forgotten when a graph is lost", async () => {
  const cacheDir = scratch();
  const setup = await setUpVision(vision, "fp32", cacheDir, []);
  expect(await knownVisionSetup(vision, "fp32", cacheDir)).toEqual({ arithmetic: "fp32", graphs: setup.graphs });
  expect(await knownVisionSetup(vision, "int8", cacheDir)).toBeUndefined();
  rmSync(setup.graphs.pooling);
  expect(await knownVisionSetup(vision, "fp32", cacheDir)).toBeUndefined();
});

test("two conversions at once agree", async () => {
  const cacheDir = scratch();
  playProcessor(127);
  const [first, second] = await Promise.all(range(2).map(() => setUpVision(vision, "int8", cacheDir, samples)));
  expect(second).toEqual(first);
});
