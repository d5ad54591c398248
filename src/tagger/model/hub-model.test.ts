import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { sendRange, serveHub, sha256 } from "../../../test/support/local-hub.js";
import { writeTinyModel } from "../../../test/support/tiny-model.js";
import { scratch } from "../../../test/support/workspace.js";
import { HUB_PARTS, hubModel } from "./hub-model.js";
import { weightsOf } from "./tower.js";

const { folder, tensors } = await writeTinyModel(scratch());
const read = (name) => readFileSync(join(folder, basename(name)));
const serveTiny = () => serveHub((request, response) => sendRange(request, response, read(request.url)));
const rangesOf = (...parts) => parts.map(({ start, length }) => `bytes=${start}-${start + length - 1}`);

// The pins are moved to the tiny model, whose file has the same order: index, text tower, vision tower.
const textStart = 8 + read("model.safetensors").readUInt32LE();
const visionStart = Object.entries(tensors)
  .filter(([name]) => name.startsWith("text_model"))
  .reduce((end, [, { data }]) => end + data.byteLength, textStart);
const spans = { index: [0, textStart], text: [textStart, visionStart], vision: [visionStart], tokenizer: [0] };
for (const [key, [start, end]] of Object.entries(spans)) {
  const bytes = read(HUB_PARTS[key].file).subarray(start, end);
  Object.assign(HUB_PARTS[key], { start, length: bytes.length, sha256: sha256(bytes) });
}

test("a first run fetches only the vision tower, and the text tower comes when it is asked for", async () => {
  const { requests } = await serveTiny();
  const taken = () => requests.splice(0).map(({ range }) => range);
  const model = await hubModel({ cacheDir: scratch() });
  expect(taken()).toEqual(rangesOf(HUB_PARTS.vision, HUB_PARTS.index));
  expect(weightsOf(model.vision, "head.probe")).toEqual(tensors["vision_model.head.probe"].data);

  const { tower, tokenizerPath } = await model.text();
  expect(taken()).toEqual(rangesOf(HUB_PARTS.text, HUB_PARTS.tokenizer));
  expect(weightsOf(tower, "head.bias")).toEqual(tensors["text_model.head.bias"].data);
  expect(readFileSync(tokenizerPath)).toEqual(read("tokenizer.json"));
});

test("offline, what is cached is used, and what is not is named with the command that fetches it", async () => {
  const { requests } = await serveTiny();
  const offline = { cacheDir: scratch(), offline: true };
  const needs = (command) => ({ code: "OFFLINE", message: expect.stringContaining(`"${command}"`) });
  await expect(hubModel(offline)).rejects.toMatchObject(needs("fewtags download"));
  expect(requests).toEqual([]);

  await hubModel({ cacheDir: offline.cacheDir });
  await expect((await hubModel(offline)).text()).rejects.toMatchObject(needs("fewtags download --text"));
  expect(requests).toHaveLength(2);
});
