import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { readTensor, readTensorIndex } from "../src/core/safetensors.js";
import { openTagger } from "../src/index.js";
import { train } from "../src/train/index.js";
import { jsonLines, onTiny } from "./support/command.js";
import { failure } from "./support/files.js";
import { largestDifference } from "./support/numbers.js";
import { patchwork, WORDS } from "./support/patchwork.js";
import { freshCache, scratch, tiny } from "./support/workspace.js";

const { folder, rows } = await patchwork(30);
const machine = { ...tiny, cacheDir: freshCache(), threads: 1 };
const options = { ...machine, precision: "fp32", epochs: 8, finetuneEpochs: 1 };

/** The blocks that differ from the tiny model's, and the name of any other tensor that does. */
async function changedIn(model) {
  const [was, is] = await Promise.all([tiny.model, model].map((at) => readTensorIndex(`${at}/model.safetensors`)));
  expect(Object.keys(is.tensors).sort()).toEqual(Object.keys(was.tensors).sort());
  const changed = Object.keys(was.tensors).filter(
    (name) => largestDifference(readTensor(was, name), readTensor(is, name)) !== 0,
  );
  return [...new Set(changed.map((name) => /^vision_model.encoder.layers.(\d)/.exec(name)?.[1] ?? name))];
}

test.each([
  [{ finetuneBlocks: 1, precision: "int8" }, ["1"]],
  [{ finetuneBlocks: 2, bagSize: 1 }, ["0", "1"]],
])("%j changes only blocks %j, and gives a model that opens in int8 with its head", async (given, blocks) => {
  const out = join(scratch(), "tuned");
  const { files, before, after, curve, bestEpoch } = await train(folder, { ...options, ...given, out });
  expect(files).toEqual({ model: out, head: `${out}/head.safetensors`, curve: `${out}/learning-curve.png` });
  expect(after.MiAP).toBeGreaterThan(before.MiAP);
  expect(curve.map(({ epoch }) => epoch)).toEqual([...Array(bestEpoch + 1).keys()]);
  // It goes on from the fitted head, on the same regions.
  expect(curve.at(-1).loss).toBeCloseTo(curve.at(-2).loss, 0);
  expect(await changedIn(out)).toEqual(blocks);
  expect(readdirSync(machine.cacheDir).join()).not.toContain("finetuning");

  const tagger = await openTagger({ ...machine, model: out });
  onTestFinished(() => tagger.close());
  expect(tagger.precision).toBe("int8");
  const { tags } = await tagger.tag(rows[2].image, { select: "top", minConfidence: 0, limit: 2 });
  expect(tags.map(({ name }) => name).sort()).toEqual(rows[2].tags.toSorted());
  await expect(openTagger({ ...machine, head: files.head })).rejects.toEqual(failure("MODEL_MISMATCH", "tuned"));
});

test("the command gives the same model as the library, and --model finds its head", async () => {
  const [cwd, out] = [scratch(), scratch()];
  const flags = ["--finetune-blocks", "1", "--finetune-epochs", "1", "--epochs", "8", "--bag-size", "4"];
  const run = await onTiny(["train", folder, "--out", "tuned", "--threads", "1", ...flags], { cwd });
  expect(run).toMatchObject({ status: 0, stdout: expect.stringContaining("fewtags tag PHOTOS --model tuned") });
  await train(folder, { ...options, out, finetuneBlocks: 1, bagSize: 4 });
  const [a, b] = [`${cwd}/tuned`, out].map((at) => readFileSync(`${at}/model.safetensors`));
  expect(a.equals(b)).toBe(true);
  const [{ scores }] = jsonLines(
    await onTiny(["tag", rows[2].image, "--model", "tuned", "--json", "--scores"], { cwd }),
  );
  expect(Object.keys(scores).sort()).toEqual(WORDS.toSorted());
});

test("too many blocks and a folder in use are refused", async () => {
  await expect(train(folder, { ...options, out: scratch(), finetuneBlocks: 3 })).rejects.toEqual(
    failure("INVALID_OPTION", "has 2 blocks"),
  );
  await expect(train(folder, { ...options, out: tiny.model, finetuneBlocks: 1 })).rejects.toEqual(
    failure("FILE_UNWRITABLE", "new or empty"),
  );
});
