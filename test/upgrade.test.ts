import { cpSync, renameSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { DEFAULT_TUNING, writeProfile } from "../src/tagger/model/profile.js";
import { STAGE_VERSIONS } from "../src/tagger/version.js";
import { photoFolder, tagsIn, tinyLibrary } from "./support/library.js";
import { scratch, tiny } from "./support/workspace.js";

test("a new version of a stage, or a new profile, retags a catalogue once and from its bags", async () => {
  const model = join(scratch(), "model");
  cpSync(tiny.model, model, { recursive: true });
  const [folder, library] = [await photoFolder("a.jpg"), await tinyLibrary({ model })];
  await library.index([folder]);
  renameSync(folder, `${folder}-away`);
  const expectOneRetag = async () => {
    expect(await library.index()).toMatchObject({ encoded: 0, retagged: 1 });
    expect(await library.index()).toMatchObject({ encoded: 0, retagged: 0 });
  };

  const { calibration } = DEFAULT_TUNING;
  for (const [constants, name] of [
    [STAGE_VERSIONS, "score"],
    [STAGE_VERSIONS, "select"],
    [calibration, "bias"],
  ]) {
    const original = constants[name];
    onTestFinished(() => void Object.assign(constants, { [name]: original }));
    constants[name]++;
    await expectOneRetag();
  }

  const [before] = (await tagsIn(library))["a.jpg"];
  await writeProfile(model, { ...calibration, bias: calibration.bias - 5 });
  const reopened = await tinyLibrary({ model, catalogue: (await library.status()).catalogue });
  expect(await reopened.index()).toMatchObject({ encoded: 0, retagged: 1 });
  expect((await tagsIn(reopened))["a.jpg"][0].confidence).toBeLessThan(before.confidence);
});
