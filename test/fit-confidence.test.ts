import { execFile } from "node:child_process";
import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { mean } from "../src/base/math/vectors.js";
import { openTagger } from "../src/index.js";
import { patchwork, WORDS } from "./support/patchwork.js";
import { scratch, tiny } from "./support/workspace.js";

test("a model that is calibrated on a data set is as confident as its labels are common", async () => {
  const { folder, rows } = await patchwork(15);
  const model = join(scratch(), "model");
  cpSync(tiny.model, model, { recursive: true });
  rmSync(join(model, "profile.json"));
  const env = { ...process.env, FEWTAGS_CACHE_DIR: tiny.cacheDir };
  await promisify(execFile)(process.execPath, ["scripts/fit-confidence.js", "--model", model, folder], { env });

  const tagger = await openTagger({ ...tiny, model, threads: 1, tags: WORDS, scores: true });
  const results = await Promise.all(rows.map(({ image }) => tagger.tag(image))).finally(tagger.close);
  // Each photo has two of the five words.
  expect(mean(results.flatMap(({ scores }) => Object.values(scores)))).toBeCloseTo(2 / 5, 1);
});
