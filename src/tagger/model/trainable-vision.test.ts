import { describe, expect, onTestFinished, test } from "vitest";
import { expectGradients, randomTensors } from "../../../test/support/gradients.js";
import { largestDifference, masksFor, matrixOf, noisePixels } from "../../../test/support/numbers.js";
import { writeTinyModel } from "../../../test/support/tiny-model.js";
import { scratch } from "../../../test/support/workspace.js";
import { dot, range } from "../../base/math/vectors.js";
import { openSession } from "../../base/onnx/session.js";
import { pixelTensor } from "./backbone.js";
import { folderModel } from "./folder-model.js";
import { trainableVision } from "./trainable-vision.js";
import { VisionEncoder } from "./vision-encoder.js";
import { stemGraph } from "./vision-graphs.js";
import { setUpVision } from "./vision-setup.js";

const [cacheDir, sizes] = [scratch(), { width: 12, heads: 2, hidden: 20, depth: 2, patch: 2, grid: 3 }];
const { folder, tensors } = await writeTinyModel(scratch(), sizes);
const { vision } = await folderModel(folder, { cacheDir });
const photos = [1, 2].map((seed) => noisePixels(seed, 6));
const masks = [
  [range(9), [4], [0, 1, 5, 8]],
  [range(9), [2, 3], [7]],
].map((sets) => masksFor(sets, 9));

describe.each([1, 2])("with %i of 2 blocks", (blocks) => {
  async function open() {
    const { tape, trained, frozen } = trainableVision(vision, blocks, 3);
    const [net, stem] = [await tape.open(), await openSession(stemGraph(vision, 2 - blocks))];
    onTestFinished(() => Promise.all([net.release(), stem.release()]));
    const stems = await Promise.all(photos.map((photo) => stem.run({ pixels: pixelTensor(photo) })));
    const tokens = { data: matrixOf(stems.map((each) => each.tokens.data)), shape: [18, 12] };
    const outside = { data: matrixOf(masks).map((member) => 1e9 * (member - 1)), shape: [2, 1, 3, 9] };
    return { trained, run: () => net.run({ ...trained, ...frozen, tokens, outside }) };
  }

  test("the instances are the ordinary encoder's", async () => {
    const encoder = new VisionEncoder((await setUpVision(vision, "fp32", cacheDir, [])).graphs);
    onTestFinished(() => encoder.release());
    const expected = await Promise.all(
      photos.map(async (photo, at) => encoder.pool(await encoder.features(photo), masks[at])),
    );
    const { outputs } = await (await open()).run();
    expect(largestDifference(outputs.instances.data, matrixOf(expected))).toBeLessThan(1e-5);
  });

  test("every tensor of those blocks has the gradient of finite differences", async () => {
    const { trained, run } = await open();
    const last = Object.keys(tensors).filter(
      (name) => /^vision_model.encoder.layers.(\d)/.exec(name)?.[1] >= 2 - blocks,
    );
    expect(
      Object.keys(trained)
        .map((name) => `vision_model.${name}`)
        .sort(),
    ).toEqual(last.sort());
    const { instances } = randomTensors({ instances: [2, 3, 12] });
    const loss = async () => dot((await run()).outputs.instances.data, instances.data);
    await expectGradients(trained, await (await run()).backward({ instances }), loss);
  });
});
