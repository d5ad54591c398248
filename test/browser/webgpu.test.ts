import { expect, onTestFinished, test, vi } from "vitest";
import { range } from "../../src/base/math/vectors.js";
import { DeviceBackbone } from "../../src/tagger/model/device/device-backbone.js";
import { folderModel } from "../../src/tagger/model/folder-model.js";
import { largestDifference, noisePixels } from "../support/numbers.js";
import { plainVision } from "../support/plain-siglip.js";
import { writeTinyModel } from "../support/tiny-model.js";
import { scratch } from "../support/workspace.js";

/** SwiftShader, the software Vulkan driver that Debian's Chromium includes. */
const DRIVER = process.env.VK_ICD_FILENAMES ?? "/usr/lib/chromium/vk_swiftshader_icd.json";

test("the real WebGPU provider gives each photo of a batch the plain forward pass", async () => {
  vi.stubEnv("VK_ICD_FILENAMES", DRIVER);
  onTestFinished(() => void vi.unstubAllEnvs());
  const cacheDir = scratch();
  const weights = await writeTinyModel(scratch(), { grid: 6 });
  const backbone = await DeviceBackbone.open(
    "webgpu",
    (await folderModel(weights.folder, { cacheDir })).vision,
    cacheDir,
  );
  onTestFinished(() => backbone.close());
  const photos = range(backbone.batch).map((seed) => noisePixels(seed, weights.grid * weights.patch));
  const results = await Promise.all(photos.map((pixels) => backbone.run(pixels)));
  for (const [place, { values }] of results.entries()) {
    expect(largestDifference(values.data, plainVision(weights, photos[place]).values.flat())).toBeLessThan(1e-3);
  }
});
