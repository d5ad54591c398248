import { createHash } from "node:crypto";
import { dirname, join } from "node:path";
import { digestOf } from "../../base/digest.js";
import { bytesOf } from "../../base/files.js";
import { stack } from "../../base/math/matrix.js";
import { normalise, rowOf } from "../../base/math/vectors.js";
import { DEFAULT_MIN_CONFIDENCE } from "../../base/options/options.js";
import type { Model } from "../../tagger/model/model.js";
import { type Head, modelNamed, type Probe, readHead, writeHead } from "../../tagger/score/head-file.js";
import { keyOf } from "../../tagger/vocabulary/words.js";
import { isSharedWithGroup } from "../catalogue/permissions.js";

/** A probe with its tensors. */
export interface StoredProbe extends Probe {
  weights: Float32Array;
  /**
   * [pictures, 4]: for each picture that it was fitted on, the two halves of its mark, its log-odds while it was held
   * out, and 1 if it was a positive. With these, a later run never tests a probe on what it was fitted on.
   */
  seen: Float32Array;
}

/** A float holds 24 bits exactly. */
const HALF = 2 ** 24;

/** 48 bits that stand for a picture. */
export function pictureHash(fingerprint: string): number {
  return Number.parseInt(digestOf(fingerprint).slice(0, 12), 16);
}

export function packSeen(rows: readonly { mark: number; logit: number; isPositive: boolean }[]): Float32Array {
  return Float32Array.from(
    rows.flatMap(({ mark, logit, isPositive }) => [Math.floor(mark / HALF), mark % HALF, logit, Number(isPositive)]),
  );
}

export function unpackSeen(seen: Float32Array) {
  return Array.from({ length: seen.length / 4 }, (_, row) => {
    const [high, low, logit, isPositive] = rowOf(seen, row, 4);
    return { mark: high * HALF + low, logit, isPositive: isPositive === 1 };
  });
}

/** Two probes with the same key do the same job. */
export function probeKey({ effect, entry, path }: Probe): string {
  return JSON.stringify([effect, entry ?? path.map(keyOf)]);
}

export function probesOf(head: Head | undefined): StoredProbe[] {
  if (!head?.probes) return [];
  const { probes, ...tensors } = head.weights;
  return head.probes.map((probe, row) => ({
    ...probe,
    weights: rowOf(probes.data, row, probes.shape[1]),
    seen: tensors[`probes.${row}.seen`].data,
  }));
}

const FOLDER_ENDING = ".heads";

/** Whether `saveProbes` made this file, for this catalogue or another. */
export function isLearned(head: string | undefined): head is string {
  return head !== undefined && dirname(head).endsWith(FOLDER_ENDING);
}

/** The unit vector whose cosine ranks photos as a private word's probe does, if `text` is its name or its path. */
export async function learnedDirection(head: string | undefined, text: string): Promise<Float32Array | undefined> {
  if (!isLearned(head)) return undefined;
  const wanted = text.split("|").map(keyOf);
  const [probe] = probesOf(await readHead(head))
    .filter(({ entry, path }) => entry === undefined && path.length >= wanted.length)
    .filter(({ path }) => path.slice(-wanted.length).every((name, at) => keyOf(name) === wanted[at]))
    .sort((a, b) => a.path.length - b.path.length);
  return probe && normalise(probe.weights.slice(0, -1));
}

/**
 * Saves the `old` head, or an empty one, with these probes in place of its own. The file is named by its content, in a
 * folder beside the catalogue.
 */
export async function saveProbes(
  cataloguePath: string,
  model: Model,
  old: Head | undefined,
  stored: readonly StoredProbe[],
): Promise<string> {
  const { data, rows, columns } = stack(stored.map(({ weights }) => weights));
  const head: Head = {
    model: modelNamed(model),
    tags: [],
    keywords: [],
    architecture: { residual: false, ownWeights: false, pooling: "max", bagSize: 1 },
    calibration: [1, 0],
    minConfidence: DEFAULT_MIN_CONFIDENCE,
    ...old,
    probes: stored.map(({ path, effect, entry, root }) => ({ path, effect, entry, root })),
    weights: Object.fromEntries([
      ...Object.entries(old?.weights ?? {}).filter(([name]) => !name.startsWith("probes")),
      ["probes", { data, shape: [rows, columns] }],
      ...stored.map(({ seen }, row) => [`probes.${row}.seen`, { data: seen, shape: [seen.length / 4, 4] }]),
    ]),
  };
  const hash = createHash("sha256").update(JSON.stringify({ ...head, weights: undefined }));
  for (const tensor of Object.values(head.weights)) hash.update(bytesOf(tensor.data));
  const path = join(cataloguePath + FOLDER_ENDING, `${hash.digest("hex").slice(0, 16)}.safetensors`);
  await writeHead(path, head, { isPrivate: !isSharedWithGroup(cataloguePath) });
  return path;
}
