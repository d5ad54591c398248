import { Command } from "commander";
import { FewtagsError } from "../core/errors.js";
import { readDataset, readTagList, splitOf } from "../datasets/dataset.js";
import { type BuiltInMeasures, evaluateBuiltInTags } from "../evaluate/built-in-tags.js";
import { encodePhotos } from "../train/encode-photos.js";
import { evaluateOwnTags, type MethodMeasures } from "../evaluate/own-tags.js";
import type { PrecisionRecall } from "../metrics/ranking.js";
import { optionsOf, withMachineFlags } from "./options.js";
import { print, SOME_FAILED, table, warn } from "./output.js";
import { Progress } from "./progress.js";
import { withEngine } from "./with-engine.js";

interface Flags {
  split: string;
  names?: string;
  json?: boolean;
}

type Rows<Measures> = Record<string, (measures: Measures) => string>;

const points = (share: number | null) => (share === null ? "-" : (100 * share).toFixed(1));
const triple = (each: PrecisionRecall | null) =>
  each ? [each.precision, each.recall, each.f1].map(points).join(" / ") : "-";

const OWN_ROWS: Rows<MethodMeasures> = {
  mAP: (measures) => points(measures.mAP),
  MiAP: (measures) => points(measures.MiAP),
  "P / R / F1 at 3": (measures) => triple(measures.at3),
  "P / R / F1 at 5": (measures) => triple(measures.at5),
  "P / R / F1 at confidence 0.5": (measures) => triple(measures.atHalf),
  CorLoc: (measures) => points(measures.corLoc),
  Pointing: (measures) => points(measures.pointing),
};

const BUILT_IN_ROWS: Rows<BuiltInMeasures> = {
  "Tags a photo": (measures) => measures.tagsPerPhoto.toFixed(2),
  "Confirmed by captions or labels, at 5, %": (measures) => points(measures.confirmed),
  "Different confirmed tags a photo, at 5": (measures) => measures.differentConfirmed.toFixed(2),
  "Photos with a repeated word, at 5, %": (measures) => points(measures.repeats),
  "Photos with two tags on one path, %": (measures) => points(measures.samePath),
  "Photos of nobody with a tag for a person, %": (measures) => points(measures.falsePerson),
  "Photos with an animal tag on a person, %": (measures) => points(measures.animalOnPerson),
};

export function evaluateCommand(): Command {
  const command = new Command("evaluate")
    .description("measure tags and boxes on labelled photos, beside the whole-photo baseline")
    .argument("<dataset>", "a folder with labels.jsonl")
    .option("--split <name>", "the photos to measure on", "test")
    .option("--names <file>", "ask for each tag by another name, such as a translation: one a line, in the tags' order")
    .option("--json", "print JSON");
  return withMachineFlags(command).action(run);
}

async function run(folder: string, flags: Flags, command: Command): Promise<void> {
  const options = await optionsOf(command);
  const dataset = await readDataset(folder);
  const chosen = splitOf(dataset, flags.split);
  const words = flags.names === undefined ? dataset.tags : await readTagList(flags.names);
  if (words.length !== dataset.tags.length) {
    throw new FewtagsError(
      "INVALID_OPTION",
      `${flags.names} has ${words.length} names, but the data set has ${dataset.tags.length} tags`,
    );
  }
  const report = await withEngine(options, async (engine) => {
    await engine.vocabulary({ tags: words });
    const progress = new Progress("Encoding", chosen.length, "photos");
    const { photos, failures } = await encodePhotos(engine, chosen, () => progress.step()).finally(() =>
      progress.stop(),
    );
    for (const { path, error } of failures) warn(`${path}: ${error.message} (${error.code})`);
    if (photos.length === 0) throw new FewtagsError("INVALID_DATASET", "none of the photos could be read");
    if (failures.length > 0) process.exitCode = SOME_FAILED;
    return {
      split: flags.split,
      photos: photos.length,
      failed: failures.length,
      tags: words.length,
      precision: engine.precision,
      ownTags: await evaluateOwnTags(engine, photos, words),
      builtInTags: await evaluateBuiltInTags(engine, photos, dataset.tags),
    };
  });
  const text = [
    `${report.photos} ${report.split} photos, ${report.precision}\n`,
    compare(`The data set's ${report.tags} tags`, OWN_ROWS, report.ownTags),
    compare("The built-in vocabulary", BUILT_IN_ROWS, report.builtInTags),
  ];
  await print(flags.json ? `${JSON.stringify(report)}\n` : text.join("\n"));
}

function compare<Measures>(
  title: string,
  rows: Rows<Measures>,
  methods: { fewtags: Measures; wholePhoto: Measures },
): string {
  const body = Object.entries(rows).map(([name, show]) => [name, show(methods.fewtags), show(methods.wholePhoto)]);
  return table([[title, "fewtags", "whole photo"], ...body], [1, 2]);
}
