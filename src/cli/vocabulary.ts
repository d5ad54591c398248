import { type Command, Option } from "commander";
import { WORD_OPTIONS } from "../base/options/options.js";
import { loadWords } from "../tagger/score/vocabularies.js";
import type { TaggerOptions } from "../tagger/types.js";
import { EXPORTERS, type ListedWord, listWords, pathTo, searchWords } from "../tagger/vocabulary/export.js";
import { nameOddsFor } from "../tagger/vocabulary/names/classifier.js";
import { waitingWords } from "../tagger/vocabulary/names/waiting.js";
import { CONFIG_FLAG, MACHINE_FLAGS, Subcommand, taggerOptionsOf } from "./options.js";
import { jsonLine, print, printable, table, warn } from "./output.js";

export function vocabularyCommand(): Command {
  const json = () => new Option("--json", "print one line of JSON a word");
  const list = new Subcommand("list").description("list every word, below its parents (the default)").addOption(json());
  list.action(async (flags) => show(await wordsOf(list), flags));

  const search = new Subcommand("search")
    .description("find words by name or alias")
    .argument("<text...>")
    .addOption(json());
  search.action(async (text: string[], flags) => {
    const found = searchWords(await wordsOf(search), text.join(" "));
    if (found.length === 0) warn(`no word holds "${text.join(" ")}"; --add or --tags takes any word`);
    await show(found, flags);
  });

  const format = new Option("--format <form>", "the form of the file")
    .choices(Object.keys(EXPORTERS))
    .default("lightroom");
  const write = new Subcommand("export").description("print the vocabulary as a keyword file").addOption(format);
  write.action(async (flags: { format: keyof typeof EXPORTERS }) => {
    await print(EXPORTERS[flags.format](await wordsOf(write)));
  });

  const names = new Subcommand("names")
    .description("list the keywords of a file that wait for `fewtags learn`, and why")
    .addOption(json());
  names.action(async (flags) => showNames(await taggerOptionsOf(names), flags));

  const command = new Subcommand("vocabulary").description("list, search or export the words that photos can be given");
  for (const each of [list, search, write])
    command.addCommand(each.flags(WORD_OPTIONS, CONFIG_FLAG), { isDefault: each === list });
  return command.addCommand(names.flags(WORD_OPTIONS, MACHINE_FLAGS));
}

async function showNames(options: TaggerOptions, flags: { json?: boolean }): Promise<void> {
  // A mistake in the words should not wait for a download.
  await loadWords(options);
  // Loaded late, since the other commands need no model.
  const { withEngine } = await import("./with-engine.js");
  const { vocabulary } = await withEngine(options, ({ model, embedder }) =>
    loadWords(
      options,
      nameOddsFor(model.textKey, (senses) => embedder.embed(senses)),
    ),
  );
  const words = waitingWords(vocabulary);
  if (words.length === 0) warn("no keyword is waiting");
  const rows = words.map(({ path, reason }) => [path.join(" > "), reason]);
  await print(flags.json ? words.map(jsonLine).join("") : table(rows));
}

async function wordsOf(command: Command): Promise<ListedWord[]> {
  return listWords((await loadWords(await taggerOptionsOf(command))).vocabulary);
}

async function show(words: ListedWord[], flags: { json?: boolean }): Promise<void> {
  const lineOf = (word: ListedWord) => {
    const aliases = word.aliases.length > 0 ? `  (${word.aliases.join(", ")})` : "";
    return `${printable(`${pathTo(word).join(" > ")}${aliases}${word.heading ? "  [heading]" : ""}`)}\n`;
  };
  await print(flags.json ? EXPORTERS.json(words) : words.map(lineOf).join(""));
}
