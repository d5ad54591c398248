import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import decodeJxl, { init } from "@jsquash/jxl/decode.js";
import { boxesIn } from "../iso-boxes.js";
import { checkSize, damaged } from "../limits.js";
import type { Size, Target } from "../picture.js";
import type { Bitmap } from "../render.js";
import type { Reader } from "../source.js";
import { Shrinker } from "./shrinker.js";

/** The proportions that a header can name in place of a width, from 1. */
const RATIOS = [1, 12 / 10, 4 / 3, 3 / 2, 16 / 9, 5 / 4, 2];

// Left to itself, the module would fetch its WebAssembly.
const wasm = createRequire(import.meta.url).resolve("@jsquash/jxl/codec/dec/jxl_dec.wasm");
await init({ wasmBinary: readFileSync(wasm) });

/** The decoder turns the picture upright and converts it to sRGB. */
export async function decode(read: Reader, size: number, target: Target): Promise<Bitmap> {
  checkSize(await storedSize(read, size), "jxl");
  const file = (await read(0, size)) as unknown as ArrayBuffer;
  const { width, height, data } = await decodeJxl(file).catch((cause) =>
    Promise.reject(damaged("its JPEG XL data cannot be decoded", cause)),
  );
  const original = { width, height };
  return { original, picture: new Shrinker(original, target).add({ width, height, data }).result() };
}

/** The size header, which follows the codestream's two-byte signature, lowest bit first. */
async function storedSize(read: Reader, size: number): Promise<Size> {
  const isBare = (await read(0, 1))[0] === 0xff;
  const box = isBare ? undefined : (await boxesIn(read, 0, size)).find(({ type }) => /^jxl[cp]$/.test(type));
  if (!isBare && !box) throw damaged("it has no JPEG XL codestream");
  // A partial codestream starts with its number.
  const bytes = await read((box?.start ?? 0) + (box?.type === "jxlp" ? 6 : 2), 10);
  let rest = bytes.reduceRight((bits, byte) => (bits << 8n) | BigInt(byte), 0n);
  const take = (count: number) => {
    const bits = BigInt.asUintN(count, rest);
    rest >>= BigInt(count);
    return Number(bits);
  };
  const isSmall = take(1) === 1;
  const side = () => (isSmall ? 8 * (1 + take(5)) : 1 + take([9, 13, 18, 30][take(2)]));
  const [height, ratio] = [side(), take(3)];
  return { width: ratio === 0 ? side() : Math.floor(height * RATIOS[ratio - 1]), height };
}
