import { Command } from "commander";
import { MACHINE_OPTIONS } from "../base/options/options.js";
import { DEFAULT_RECIPE } from "../train/fit/fit-head.js";
import { TRAIN_OPTIONS, type TrainingProgress, type TrainOptions } from "../train/options.js";
import { type TrainingReport, train } from "../train/train.js";
import { flagsOf, numeric, optionsOf, withMachineFlags } from "./options.js";
import { points, print, printable, SOME_FAILED, table, warn } from "./output.js";
import { Progress, showingEvents } from "./progress.js";

const STAGES = {
  encoding: "Encoding",
  fitting: "Fitting",
  refitting: "Fitting again, on all the photos",
  finetuning: "Fine-tuning",
};

export function withDataFlags(command: Command): Command {
  return command
    .argument("<dataset>", "labels.jsonl, COCO JSON or CSV, a folder that holds one, or a folder for each tag")
    .option("--images <folder>", "where the photos are, if not beside the labels")
    .option("--hierarchy <file>", "a keyword file with the tags' parents and synonyms")
    .option("--word-vectors <file>", "take the tag matrix from a GloVe or word2vec text file")
    .option("--loss <kind>", `joint, independent or ranking (default: ${DEFAULT_RECIPE.loss})`)
    .option("--pooling <kind>", `soft, max or mean (default: ${DEFAULT_RECIPE.pooling})`)
    .option("--bag-size <n>", `from 1, the whole photo alone, to 64 (default: ${DEFAULT_RECIPE.bagSize})`, numeric)
    .option("--epochs <n>", `the most passes over the photos (default: ${DEFAULT_RECIPE.epochs})`, numeric)
    .option("--seed <n>", "the same seed gives the same result (default: 0)", numeric)
    .option("--json", "print JSON");
}

export function trainCommand(): Command {
  const command = new Command("train")
    .description("learn from tagged photos, and save a head for --head")
    .requiredOption("--out <file>", "the head's file, or with --finetune-blocks a new folder for --model")
    .option("--no-own-weights", "give tags no weights of their own, so that the head scores every word")
    .option("--no-refit", "do not fit again with the validation photos added")
    .option("--finetune-blocks <n>", "also train the backbone's last n blocks, up to 12", numeric)
    .option("--finetune-epochs <n>", "the most passes for that (default: 3)", numeric);
  return withMachineFlags(withDataFlags(command)).action(run);
}

async function run(dataset: string, flags: { json?: boolean }, command: Command): Promise<void> {
  const machine = Object.entries(await optionsOf(command)).filter(([option]) => option in MACHINE_OPTIONS);
  const options = { ...Object.fromEntries(machine), ...flagsOf<TrainOptions>(command, TRAIN_OPTIONS) };
  let current: { label: string; bar: Progress } | undefined;
  const onProgress = ({ stage, epoch, done, total }: TrainingProgress) => {
    const label = epoch > 0 ? `${STAGES[stage]}: epoch ${epoch}` : STAGES[stage];
    if (current?.label !== label) {
      current?.bar.stop();
      // A log has no bar, so it gets a line.
      if (!process.stderr.isTTY) warn(label);
      current = { label, bar: new Progress(label, total, "photos") };
    }
    current.bar.set(done);
  };
  const report = await showingEvents((onEvent) => train(dataset, { ...options, onEvent, onProgress })).finally(() =>
    current?.bar.stop(),
  );
  for (const { path, error } of report.failures) warn(`${path}: ${error.message} (${error.code})`);
  if (report.failures.length > 0) process.exitCode = SOME_FAILED;
  await print(flags.json ? `${JSON.stringify(report)}\n` : describe(report));
}

function describe({ files, photos, trainedTags, untrainedTags, before, after, bestEpoch }: TrainingReport): string {
  const rows = Object.entries({ before, after }).map(([name, each]) => [
    name,
    ...[each.mAP, each.MiAP, each.at3.f1, each.at5.f1].map(points),
  ]);
  const others =
    untrainedTags.length > 10 ? [...untrainedTags.slice(0, 10), `${untrainedTags.length - 10} more`] : untrainedTags;
  const lines = [
    ...(others.length > 0 ? [`Not trained, for want of a photo or a word vector: ${others.join(", ")}`] : []),
    `Learning curve: ${files.curve}`,
    `Tag with it: fewtags tag PHOTOS ${files.model ? `--model ${files.model}` : `--head ${files.head}`}`,
  ];
  return [
    `Learned ${trainedTags.length} tags from ${photos.train} photos in ${bestEpoch} epochs.\n\n`,
    table([[`On ${photos.validation} held-out photos`, "mAP", "MiAP", "F1 at 3", "F1 at 5"], ...rows], [1, 2, 3, 4]),
    `\n${lines.map(printable).join("\n")}\n`,
  ].join("");
}
