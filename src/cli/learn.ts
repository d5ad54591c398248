import { type Command, Option } from "commander";
import { FewtagsError } from "../base/errors.js";
import { CATALOGUE_OPTION } from "../base/options/options.js";
import {
  LEARN_OPTIONS,
  type LearnReport,
  type LeftOutWord,
  type Measures,
  type UnlearnReport,
} from "../library/learn/types.js";
import { flagsOf, MACHINE_FLAGS, Subcommand } from "./options.js";
import { counted, jsonLine, listNames, points, print, printable, table, warn } from "./output.js";
import { showingStages } from "./progress.js";
import { warnIfOverruled, withLibrary } from "./with-library.js";

interface Flags {
  json?: boolean;
  reset?: boolean;
}

const REASONS: Record<LeftOutWord["reason"], string> = {
  "not-visible": "Held-out photos do not show that these can be seen",
  "no-gain": "No better for learning",
  "too-few": "Too few different photos (5 examples, or 3 rejections)",
  date: "Dates",
  blocked: "Blocked, or only headings",
  invalid: "Cannot be tags",
  "too-many-words": "Beyond the 500 commonest",
};

export function learnCommand(): Command {
  return new Subcommand("learn")
    .description("learn from the library's own keywords and your corrections, and retag it")
    .argument("[folder...]", "folders to index first (default: all); it learns from the whole catalogue")
    .flags(LEARN_OPTIONS)
    .addOption(
      new Option("--reset", "stop using what was learned, and retag the library").conflicts(["dryRun", "seed"]),
    )
    .option("--json", "print JSON")
    .flags(CATALOGUE_OPTION, MACHINE_FLAGS)
    .action(run);
}

async function run(folders: string[], { json, reset }: Flags, command: Command): Promise<void> {
  const options = flagsOf(command, LEARN_OPTIONS);
  if (reset) {
    if (folders.length > 0)
      throw new FewtagsError("INVALID_OPTION", "--reset is for the whole catalogue; name no folder");
    const report = await withLibrary(command, false, (library) =>
      showingStages(({ onProgress }) => library.unlearn({ onProgress })),
    );
    return void (await print(json ? jsonLine(report) : describeReset(report)));
  }
  const report = await withLibrary(command, folders.length > 0, async (library) => {
    await warnIfOverruled(command, library);
    return showingStages((listeners) => library.learn(folders, { ...options, ...listeners }));
  });
  const { unread } = report.pictures;
  if (unread > 0) warn(`The keywords of ${counted(unread, "photo")} could not be read.`);
  await print(json ? jsonLine(report) : describe(report));
}

function describeReset({ dropped }: UnlearnReport): string {
  if (!dropped) return "The library uses nothing that was learned.\n";
  return `The library is retagged without what was learned. \`fewtags index --head\` brings back ${printable(dropped)}\n`;
}

function describe({ improved, head, pictures, mistakes, words, leftOut, forgotten }: LearnReport): string {
  const rows = words.map(({ word, effect, examples, rejections, changed, before, after }) => {
    const change = (of: (measures: Measures) => unknown) => (before && after ? `${of(before)} → ${of(after)}` : "-");
    return [
      word,
      !changed ? "as before" : effect === "give" ? "given" : "rarer",
      ...[examples, rejections].map(String),
      ...[change(({ found }) => found), change(({ repeated }) => repeated), change(({ others }) => others)],
      change(({ averagePrecision }) => points(averagePrecision)),
    ];
  });
  const heading = ["On held-out photos", "", "Examples", "Rejections", "Found", "Repeated", "Others", "AP"];
  const listed = (label: string, names: string[]) => (names.length > 0 ? [`${label}: ${listNames(names)}`] : []);
  const gain = `Held-out mistakes: ${mistakes.before.toFixed(1)} before, ${mistakes.after.toFixed(1)} after.`;
  const lines = [
    ...Object.entries(REASONS).flatMap(([reason, label]) =>
      listed(label, [...new Set(leftOut.flatMap((each) => (each.reason === reason ? [each.word] : [])))]),
    ),
    ...listed("Forgotten", forgotten),
    ...(improved
      ? [gain, head ? `The library is retagged with ${head}` : "This was a dry run, so nothing is saved."]
      : ["Nothing does better on held-out photos, so the library is tagged as before."]),
  ];
  return [
    `${counted(pictures.total, "different photo")}, ${pictures.keyworded} with keywords of yours.\n\n`,
    rows.length > 0 ? `${table([heading, ...rows], [2, 3, 4, 5, 6, 7])}\n` : "",
    `${lines.map(printable).join("\n")}\n`,
  ].join("");
}
