import { access, constants, mkdir, readdir, stat } from "node:fs/promises";
import { dirname, join, parse } from "node:path";
import { FewtagsError, messageOf } from "../base/errors.js";
import { readTensorIndex } from "../base/safetensors.js";
import { drawCharts } from "../tagger/draw/chart.js";
import { isReplaceable, savePicture } from "../tagger/draw/compose.js";
import { HEAD_FILE } from "../tagger/model/folder-model.js";
import { HEAD_FORMAT } from "../tagger/score/head-file.js";
import type { Epoch } from "./fit/early-stopping.js";

interface OutputPaths {
  head: string;
  /** The learning-curve picture. */
  curve: string;
}

/** Checks, before the work, that the result can be written, and that it would replace nothing but an earlier one. */
export async function prepareOutput(out: string, isModel: boolean): Promise<OutputPaths> {
  const paths = isModel
    ? { head: join(out, HEAD_FILE), curve: join(out, "learning-curve.png") }
    : { head: out, curve: join(dirname(out), `${parse(out).name}.curve.png`) };
  try {
    await mkdir(dirname(paths.head), { recursive: true });
    await access(dirname(paths.head), constants.W_OK);
    if (isModel && (await readdir(out)).length > 0) throw new Error("the folder for a model must be new or empty");
    const present = await stat(paths.head).catch(() => undefined);
    if (present?.isDirectory()) throw new Error("it is a folder; name a file");
    if (present && !present.isFile()) throw new Error("it is not an ordinary file");
    const format = present?.size
      ? (await readTensorIndex(paths.head).catch(() => undefined))?.metadata.format
      : HEAD_FORMAT;
    if (format !== HEAD_FORMAT) throw new Error("a file that is not a head is there");
    if (!(await isReplaceable(paths.curve)))
      throw new Error(`${paths.curve} was not drawn by fewtags, so the learning curve will not replace it`);
    return paths;
  } catch (cause) {
    throw new FewtagsError("FILE_UNWRITABLE", `cannot write ${out}: ${messageOf(cause)}`, { cause });
  }
}

export async function saveCurve(path: string, curve: readonly Epoch[], bestEpoch: number): Promise<void> {
  const line = (name: string, of: (epoch: Epoch) => number | null) => ({
    name,
    points: curve.flatMap((epoch) => [of(epoch)].flatMap((y) => (y === null ? [] : [{ x: epoch.epoch, y }]))),
  });
  const shared = { xLabel: "Epoch", marker: { x: bestEpoch, label: "kept" } };
  const losses = [line("training", (epoch) => epoch.trainingLoss), line("validation", (epoch) => epoch.loss)];
  const measures = [line("MiAP", (epoch) => 100 * epoch.MiAP), line("mAP", (epoch) => 100 * epoch.mAP)];
  const charts = [
    { ...shared, title: "Loss", yLabel: "Mean for a photo", series: losses },
    { ...shared, title: "Validation", yLabel: "%", series: measures },
  ];
  await savePicture(path, await drawCharts(charts));
}
