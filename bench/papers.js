// Regenerates the experiments' tables and plots in docs/measurements.md: npm run papers -- DATA [SECTION...]
// DATA holds the data sets that the page names. Every figure comes from the command line, as a user would run it.
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { packagePath } from "../dist/base/files.js";
import { drawChart } from "../dist/tagger/draw/chart.js";

const [data, ...asked] = process.argv.slice(2);
const scratch = mkdtempSync(join(tmpdir(), "fewtags-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));

function fewtags(command, set, ...flags) {
  const hierarchy = packagePath(`bench/hierarchies/${set}.txt`);
  const args = [
    command,
    join(data, set),
    "--json",
    ...(existsSync(hierarchy) ? ["--hierarchy", hierarchy] : []),
    ...flags,
  ];
  console.error(`fewtags ${args.join(" ")}`);
  return JSON.parse(
    execFileSync(process.execPath, [packagePath("dist/cli/main.js"), ...args], {
      stdio: ["ignore", "pipe", "inherit"],
    }),
  );
}

const evaluate = (set, ...flags) => fewtags("evaluate", set, "--intervals", ...flags);
const methodsOn = (set, ...flags) => evaluate(set, ...flags).tasks[0].methods;
const points = (share) => (100 * share).toFixed(1);
const within = (share, interval) => `${points(share)} (${interval.map(points).join("–")})`;
const figure = (measures, name) =>
  within(name === "perTagF1" ? measures.perTag.f1 : measures[name], measures.intervals[name]);
const table = (header, rows) =>
  [header, header.map(() => "---"), ...rows].map((row) => `| ${row.join(" | ")} |\n`).join("");
const LIST_COLUMNS = ["Semantic F1 at 3", "at 5", "Ordinary F1 at 3", "at 5", "Tags a photo at 5"];
const listCells = ({ at3, at5 }) => [
  ...[at3, at5].map((each) => within(each.semantic.f1, each.interval)),
  ...[at3, at5].map((each) => points(each.ordinary.f1)),
  at5.tagsPerPhoto.toFixed(1),
];

function transferTable(title, { tasks }, columns) {
  const header = [title, ...columns.map(([task, measure]) => `${task} ${measure}`)];
  const methodsOf = (name) => tasks.find(({ task }) => task === name).methods;
  return table(
    header,
    Object.keys(tasks[0].methods).map((method) => [
      method,
      ...columns.map(([task, measure]) => figure(methodsOf(task)[method], measure)),
    ]),
  );
}

const SECTIONS = {
  heads() {
    const results = ["corel5k", "coco-dev", "ade-dev", "cub50"].map((set) => {
      const out = join(scratch, `${set}.safetensors`);
      const { files } = fewtags("train", set, "--out", out);
      if (set === "corel5k") writeFileSync(packagePath("docs/learning-curve.png"), readFileSync(files.curve));
      const [before] = Object.values(methodsOn(set, "--methods", "untrained"));
      return { set, before, after: evaluate(set, "--head", out).ownTags.fewtags };
    });
    const rowsOf = ({ set, before, after }) =>
      ["mAP", "MiAP", ...({ corel5k: ["perTagF1"], cub50: ["top1"] }[set] ?? [])].map((name) => [
        set,
        { perTagF1: "Per-tag F1 at 5", top1: "Top-1" }[name] ?? name,
        // The page has these two sets' untrained figures in its earlier sections.
        set.endsWith("-dev") ? "See above" : figure(before, name),
        figure(after, name),
      ]);
    const lists = Object.entries(results[0].after.selectors).map(([name, each]) => [name, ...listCells(each)]);
    return [
      table(["Set", "Measure", "Untrained", "With a head"], results.flatMap(rowsOf)),
      table(["corel5k, `--select`", ...LIST_COLUMNS], lists),
    ];
  },

  losses() {
    const rowOf = (loss) => [
      loss,
      ...["coco-dev", "ade-dev"].flatMap((set) => {
        const { fewtags: head } = methodsOn(set, "--methods", "fewtags", "--loss", loss);
        return [figure(head, "mAP"), figure(head, "MiAP")];
      }),
    ];
    return [
      table(
        ["`--loss`", "coco-dev mAP", "MiAP", "ade-dev mAP", "MiAP"],
        ["joint", "independent", "ranking"].map(rowOf),
      ),
    ];
  },

  methods() {
    const methods = Object.entries(methodsOn("corel5k", "--task", "conventional"));
    const scores = methods.map(([name, each]) => [
      name,
      figure(each, "mAP"),
      figure(each, "MiAP"),
      points(each.at3.f1),
      points(each.at5.f1),
      figure(each, "perTagF1"),
      each.perTag.tagsWithHit,
    ]);
    const selected = methods.filter(([name]) => ["fewtags", "leml", "ml-mg", "dpp-i", "dpp-s"].includes(name));
    const lists = selected.flatMap(([name, { selectors }]) =>
      Object.entries(selectors).map(([selector, each]) => [`${name}, ${selector}`, ...listCells(each)]),
    );
    return [
      table(["corel5k", "mAP", "MiAP", "F1 at 3", "F1 at 5", "Per-tag F1", "N+"], scores),
      table(["corel5k", ...LIST_COLUMNS], lists),
    ];
  },

  unseen() {
    const flags = ["--task", "zero-shot,generalised,wild", "--extra-words", join(data, "words/flickr-4717.txt")];
    const columns = [
      ["zero-shot", "mAP"],
      ["zero-shot", "MiAP"],
      ["generalised", "MiAP"],
      ["wild", "MiAP"],
    ];
    return [
      ...["coco-dev", "ade-dev"].map((set) => transferTable(set, evaluate(set, ...flags), columns)),
      transferTable("cub50", evaluate("cub50", "--task", "recognition"), [["recognition", "top1"]]),
    ];
  },

  glove() {
    const vectors = join(scratch, "glove.txt");
    writeFileSync(
      vectors,
      ["concepts81", "tags1k"]
        .map((part) => readFileSync(join(data, `nuswide/glove300_${part}.txt`), "utf8"))
        .join("\n"),
    );
    const report = evaluate(
      "corel5k",
      "--task",
      "zero-shot,generalised",
      "--word-vectors",
      vectors,
      "--methods",
      "deep-mil,whole-photo,fast0tag,conse",
    );
    return [
      transferTable("corel5k, GloVe", report, [
        ["zero-shot", "mAP"],
        ["zero-shot", "MiAP"],
        ["generalised", "MiAP"],
      ]),
    ];
  },

  async ablation() {
    const sizes = [1, 4, 8, 16, 32, 64];
    const runAt = (size, pooling) =>
      methodsOn("coco-dev", "--methods", "deep-mil", "--bag-size", size, "--pooling", pooling)["deep-mil"];
    // A bag of one has nothing to pool.
    const whole = runAt(1, "max");
    const runs = ["max", "mean"].map((pooling) => [
      pooling,
      sizes.map((size) => (size === 1 ? whole : runAt(size, pooling))),
    ]);
    const pointOf = ({ mAP, intervals }, at) => ({
      x: sizes[at],
      y: 100 * mAP,
      low: 100 * intervals.mAP[0],
      high: 100 * intervals.mAP[1],
    });
    const series = runs.map(([name, each]) => ({ name: `${name} pooling`, points: each.map(pointOf) }));
    writeFileSync(
      packagePath("docs/bag-size.png"),
      await drawChart({ title: "Deep MIL on coco-dev", xLabel: "Bag size", yLabel: "mAP", logX: true, series }),
    );
    const rows = sizes.map((size, at) => [
      size,
      ...runs.flatMap(([, each]) => [figure(each[at], "mAP"), figure(each[at], "MiAP")]),
    ]);
    return [table(["Bag size", "Max: mAP", "MiAP", "Mean: mAP", "MiAP"], rows)];
  },

  finetuning() {
    const [head, model] = ["head.safetensors", "model"].map((name) => join(scratch, name));
    fewtags("train", "ade-dev", "--out", head, "--no-refit");
    fewtags("train", "ade-dev", "--out", model, "--finetune-blocks", 2, "--finetune-epochs", 2);
    const rows = [
      ["Head alone, `--no-refit`", "--head", head],
      ["`--finetune-blocks 2 --finetune-epochs 2`", "--model", model],
    ].map(([name, ...flags]) => {
      const { fewtags: each } = evaluate("ade-dev", ...flags).ownTags;
      return [name, figure(each, "mAP"), figure(each, "MiAP")];
    });
    return [table(["ade-dev", "mAP", "MiAP"], rows)];
  },
};

if (!data || asked.some((name) => !(name in SECTIONS))) {
  console.error(`usage: npm run papers -- DATA [${Object.keys(SECTIONS).join("|")}]...`);
  process.exit(2);
}
for (const name of asked.length > 0 ? asked : Object.keys(SECTIONS)) {
  const tables = await SECTIONS[name]();
  const page = packagePath("docs/measurements.md");
  const block = new RegExp(`(<!-- ${name} -->\n)[^]*?(<!-- end -->)`);
  writeFileSync(
    page,
    readFileSync(page, "utf8").replace(block, (_, start, end) => `${start}\n${tables.join("\n")}\n${end}`),
  );
}
