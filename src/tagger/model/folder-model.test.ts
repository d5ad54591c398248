import { readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sha256 } from "../../../test/support/local-hub.js";
import { writeTinyModel } from "../../../test/support/tiny-model.js";
import { scratch } from "../../../test/support/workspace.js";
import { bytesOf } from "../../base/files.js";
import { openTagger } from "../../index.js";
import { folderModel } from "./folder-model.js";

test("a tower's id is the checksum of its tensors, and follows the file", async () => {
  const [folder, cacheDir] = [scratch(), scratch()];
  for (const seed of [1, 2]) {
    const entries = Object.entries((await writeTinyModel(folder, { seed })).tensors);
    const checksumOf = (prefix) =>
      sha256(Buffer.concat(entries.filter(([name]) => name.startsWith(prefix)).map(([, { data }]) => bytesOf(data))));
    const { vision, textId } = await folderModel(folder, { cacheDir });
    expect([vision.id, textId]).toEqual([checksumOf("vision"), checksumOf("text")]);
  }
});

const write = (content) => (path) => writeFileSync(path, content);
const swap = (from, to) => (path) => writeFileSync(path, readFileSync(path, "latin1").replace(from, to), "latin1");

test("a tower's key follows the settings that change its output, and no others", async () => {
  const [{ folder }, cacheDir] = [await writeTinyModel(scratch()), scratch()];
  const keysAfter = async (file, edit) => {
    edit(join(folder, file));
    const { vision, textKey } = await folderModel(folder, { cacheDir });
    return [vision.key, textKey];
  };
  const changes = [];
  let before = await keysAfter("config.json", () => {});
  for (const [file, edit] of [
    ["config.json", swap("{", '\xEF\xBB\xBF{"transformers_version":"5",')],
    ["config.json", swap(":4", ":2")],
    ["config.json", swap(":4", ":2")],
    ["config.json", swap("2}}", '2,"pad_token_id":2}}')],
    ["tokenizer.json", swap('"pad_id":0', '"pad_id":12')],
  ]) {
    const after = await keysAfter(file, edit);
    changes.push(["vision", "text"].filter((_, at) => after[at] !== before[at]).join());
    before = after;
  }
  expect(changes).toEqual(["", "vision", "text", "text", "text"]);
});

test("with the default model's settings, a tower's key is its id", async () => {
  const { folder } = await writeTinyModel(scratch(), { heads: 12 });
  rmSync(join(folder, "tokenizer.json"));
  const { vision, textId, textKey } = await folderModel(folder, { cacheDir: scratch() });
  expect([vision.key, textKey]).toEqual([vision.id, textId]);
});

test.each([
  ["model.safetensors", "is missing", rmSync, /model\.safetensors/],
  ["model.safetensors", "is a Git LFS pointer", write("version 1\noid sha256:abc"), /not a safetensors file/],
  ["model.safetensors", "is cut short", (path) => truncateSync(path, 100_000), /cut short/],
  ["model.safetensors", "is in half precision", swap("F32", "F16"), /F16, not F32/],
  ["model.safetensors", "has no pooling head", swap("head.probe", "head.other"), /no tensor vision_model\.head\.probe/],
  ["model.safetensors", "has no patch layer", swap("patch_embedding.w", "other_embedding.w"), /no tensor .*patch_emb/],
  ["model.safetensors", "lacks a norm", swap("post_layernorm.b", "some_layernorm.b"), /no tensor .*post_layernorm/],
  ["config.json", "is missing", rmSync, /config\.json/],
  ["config.json", "is not JSON", write("{"), /config\.json/],
  ["config.json", "names another model", swap("siglip", "clip"), /"clip", not "siglip"/],
  ["config.json", "has heads that do not fit", swap(":4", ":5"), /5 attention heads/],
  ["config.json", "names another activation", swap(":4", ':4,"hidden_act":"relu"'), /"relu"/],
  ["tokenizer.json", "is missing", rmSync, /tokenizer\.json, which is missing/],
  ["tokenizer.json", "is not a tokenizer", write("{}"), /tokenizer\.json/],
])("says so when %s %s", async (file, _, damage, message) => {
  const { folder } = await writeTinyModel(scratch());
  damage(join(folder, file));
  await expect(openTagger({ model: folder, cacheDir: scratch() })).rejects.toMatchObject({
    code: "INVALID_MODEL",
    message: expect.stringMatching(message),
  });
});
