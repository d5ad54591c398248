import { readFileSync, truncateSync } from "node:fs";
import { expect, test } from "vitest";
import { scratchFile } from "../../test/support/files.js";
import { readTensor, readTensorIndex, writeTensors } from "./safetensors.js";

function fileOf(header, data) {
  const json = Buffer.from(JSON.stringify(header));
  return scratchFile("a", Buffer.concat([Buffer.from(BigUint64Array.of(BigInt(json.length)).buffer), json, data]));
}

test("reads a file laid out by hand", async () => {
  const path = fileOf(
    { a: { dtype: "F32", shape: [2], data_offsets: [0, 8] } },
    Buffer.from("0000803f000000c0", "hex"),
  );
  expect([...readTensor(await readTensorIndex(path), "a")]).toEqual([1, -2]);
});

test("tensors, their rows and metadata read back", async () => {
  const path = scratchFile("a", "");
  const small = { shape: [3], data: Int8Array.of(-128, 0, 127) };
  const matrix = { shape: [2, 2], data: Float32Array.of(9, 1, 2, 3, 0.5).subarray(1) };
  await writeTensors(path, { small, matrix }, { note: "é" });
  const file = await readTensorIndex(path);
  expect(file.metadata).toEqual({ note: "é" });
  expect(readFileSync(path).readUInt32LE() % 8).toBe(0);
  expect([...readTensor(file, "small")]).toEqual([-128, 0, 127]);
  expect([...readTensor(file, "matrix")]).toEqual([1, 2, 3, 0.5]);
  expect([...readTensor(file, "matrix", 1)]).toEqual([3, 0.5]);
  expect(() => readTensor(file, "other")).toThrow("has no tensor other");
  truncateSync(path, file.tensors.matrix.end - 1);
  expect(() => readTensor(file, "matrix")).toThrow("cut short");
});

test.each([
  ["F16", undefined, "F16"],
  ["F32", 2, "no row 2"],
])("a tensor of %s, row %s, is never filled from its neighbour's bytes", async (dtype, row, message) => {
  const header = { a: { dtype, shape: [2, 1], data_offsets: [0, dtype === "F16" ? 4 : 8] } };
  const file = await readTensorIndex(fileOf(header, Buffer.alloc(32)));
  expect(() => readTensor(file, "a", row)).toThrow(message);
});

test.each([
  ["", "cut short"],
  ["\x40\0\0\0\0\0\0\0{", "cut short"],
  ["version https://git-lfs.github.com/spec/v1", "not a safetensors file"],
])("%j is refused", async (content, message) => {
  await expect(readTensorIndex(scratchFile("a", content))).rejects.toThrow(message);
});
