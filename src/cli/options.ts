import type { Command } from "commander";
import type { z } from "zod";
import { readConfig } from "../base/options/config-file.js";
import { CHOICE_OPTIONS, checkOptions, MACHINE_OPTIONS, overriding } from "../base/options/options.js";
import { DEFAULT_LIMIT, DEFAULT_MIN_CONFIDENCE } from "../tagger/request.js";
import type { TaggerOptions } from "../tagger/types.js";
import { splitList } from "../tagger/vocabulary/words.js";

const SCHEMAS = { ...MACHINE_OPTIONS, ...CHOICE_OPTIONS };

/** Text that is no number is passed on, so that the check can quote it. */
export function numeric(text: string): number | string {
  return text.trim() === "" || Number.isNaN(Number(text)) ? text : Number(text);
}

/** A list flag may be repeated. */
export function listed(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...splitList(text, /[,，、\n]/)];
}

export function repeated(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}

export function withExcludeFlag(command: Command): Command {
  return command.option("--exclude <glob>", 'leave out files and folders, such as "*.png" or drafts', repeated);
}

/** For a command whose exclusions the catalogue remembers. */
export function withExclusionFlags(command: Command): Command {
  return withExcludeFlag(command).option("--include <glob>", "take back an earlier --exclude", repeated);
}

export function withChoiceFlags(command: Command): Command {
  return command
    .option("--limit <n>", `the most tags for a photo (default: ${DEFAULT_LIMIT})`, numeric)
    .option("--min-confidence <p>", `the least confidence, from 0 to 1 (default: ${DEFAULT_MIN_CONFIDENCE})`, numeric)
    .option("--select <method>", "diverse (default), top for the most confident tags, alike or not, or sample")
    .option("--seed <n>", "which list --select sample draws (default: 0)", numeric);
}

export function withWordFlags(command: Command): Command {
  return command
    .option(
      "--head <file>",
      "use a head from `fewtags train`, whose tags replace the built-in ones, or from `fewtags learn`",
    )
    .option("--tags <a,b>", "choose among these words, not the built-in ones", listed)
    .option("--vocabulary <file>", "choose among the words in a list, Lightroom keyword file or CSV")
    .option("--add <a,b>", 'more words; "dog|Rex" puts Rex under dog', listed)
    .option("--add-file <file>", "more words, from a file")
    .option("--block <a,b>", "words never to give, nor any kind of them", listed)
    .option("--block-file <file>", "words never to give, from a file")
    .option("--guess <a,b>", 'keywords of a file to guess though they look like names; "*" for all', listed)
    .option("--wait <a,b>", "keywords of a file that are names, and wait for `fewtags learn`", listed)
    .option("--language <code>", "names for the built-in words: en (default), de, fr, es, or a language file")
    .option("--intimate", "allow the built-in words for nudity and underwear");
}

export function withMachineFlags(command: Command): Command {
  return withConfigFlag(
    command
      .option("--model <folder>", "a SigLIP model on disk, not the default one")
      .option("--quality <level>", "fast, balanced (default) or thorough")
      .option("--precision <kind>", "int8 (default) or fp32")
      .option("--device <name>", "cpu (default), auto, cuda, coreml, directml or webgpu")
      .option("--threads <n>", "the most inference threads (default: one a core)", numeric)
      .option("--offline", "never fetch anything")
      .option("--cache-dir <folder>", "where models and word vectors are kept"),
  );
}

export function withConfigFlag(command: Command): Command {
  return command.option("--config <file>", "a JSON file of options, which flags override");
}

/** Those of a command's flags that the schemas name, checked. */
export function flagsOf<Options extends object>(command: Command, schemas: Record<string, z.ZodType>): Options {
  const flags = Object.entries(command.opts()).filter(([option]) => option in schemas);
  const flagOf = (option: string) => `--${option.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}`;
  return checkOptions(Object.fromEntries(flags), schemas, flagOf) as Options;
}

/** The tagger's options from the config file, with the command's flags laid over them. */
export async function optionsOf(command: Command): Promise<TaggerOptions> {
  const given = flagsOf<TaggerOptions>(command, SCHEMAS);
  const { catalogue: _, ...config }: TaggerOptions & { catalogue?: string } = await readConfig(command.opts().config);
  // A word that the config file blocks stays blocked when a flag blocks another.
  const block = config.block && given.block ? { block: [...config.block, ...given.block] } : {};
  return { ...overriding(config, given), ...block };
}
