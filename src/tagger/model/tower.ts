import { FewtagsError } from "../../base/errors.js";
import { readTensor, type TensorFile } from "../../base/safetensors.js";

/** One of SigLIP's two transformers. Plain data, so it can be sent to a worker. */
export interface Tower {
  /** The SHA-256 of its tensors. */
  id: string;
  /** Names what is cached for it, so it also follows the settings that change its output. */
  key: string;
  prefix: "vision_model" | "text_model";
  file: TensorFile;
  heads: number;
}

function fullName({ file, prefix }: Tower, name: string): string {
  if (`${prefix}.${name}` in file.tensors) return `${prefix}.${name}`;
  throw new FewtagsError("INVALID_MODEL", `${file.path} has no tensor ${prefix}.${name}, so it is not a SigLIP model`);
}

export function shapeOf(tower: Tower, name: string): number[] {
  return tower.file.tensors[fullName(tower, name)].shape;
}

export function weightsOf(tower: Tower, name: string, row?: number): Float32Array {
  return readTensor(tower.file, fullName(tower, name), row);
}

/** The parameters of a dense layer or a layer norm. */
export function layerOf(tower: Tower, name: string) {
  return { name, weight: weightsOf(tower, `${name}.weight`), bias: weightsOf(tower, `${name}.bias`) };
}

export function depthOf({ file, prefix }: Tower): number {
  let depth = 0;
  while (`${prefix}.encoder.layers.${depth}.mlp.fc1.weight` in file.tensors) depth++;
  return depth;
}
