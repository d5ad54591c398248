import { Command, InvalidArgumentError, Option } from "commander";
import { readConfig } from "../base/options/config-file.js";
import * as kind from "../base/options/kinds.js";
import type { OptionsOf, OptionTable } from "../base/options/option.js";
import {
  CATALOGUE_OPTION,
  CHOICE_OPTIONS,
  checkOptions,
  MACHINE_OPTIONS,
  overriding,
} from "../base/options/options.js";
import type { TaggerOptions } from "../tagger/types.js";
import { splitList } from "../tagger/vocabulary/words.js";

export const CONFIG_FLAG = { config: kind.file.flag("<file>", "a JSON file of options, which flags override") };
/** For a command that may open the model. */
export const MACHINE_FLAGS = { ...MACHINE_OPTIONS, ...CONFIG_FLAG };
/** For one that opens the catalogue alone. */
export const CATALOGUE_FLAGS = { ...CATALOGUE_OPTION, ...CONFIG_FLAG };

export const PARSERS = {
  /** Text that is no number is passed on, so that the check can quote it. */
  number: (text: string) => (text.trim() === "" || Number.isNaN(Number(text)) ? text : Number(text)),
  list: (text: string, earlier: string[] = []) => [...earlier, ...splitList(text, /[,，、\n]/)],
  repeated: (text: string, earlier: string[] = []) => [...earlier, text],
  pair(text: string) {
    const [, from, to] = /^([^=]+)=(.+)$/s.exec(text) ?? [];
    if (!to) throw new InvalidArgumentError("expected two words with = between them, such as dog=Rex");
    return { from, to };
  },
};

export const kebabCase = (name: string) => name.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`);

export class Subcommand extends Command {
  /** Adds the tables' flags in order, but for those that it has, so that `pick` can put some first in `--help`. */
  flags(...tables: OptionTable[]): this {
    for (const [name, { details }] of tables.flatMap((table) => Object.entries(table))) {
      if (this.options.some((option) => option.attributeName() === name)) continue;
      const { flag, negation, parser } = details;
      if (flag) {
        const option = new Option(`--${kebabCase(name)} ${flag.operand ?? ""}`.trim(), flag.help);
        if (parser) option.argParser<never>(PARSERS[parser] as () => never);
        this.addOption(option.default(flag.default).makeOptionMandatory(flag.required === true));
      }
      if (negation) this.option(`--no-${kebabCase(name)}`, negation);
    }
    return this;
  }
}

/** Those of a command's flags that are in the table, checked. */
export function flagsOf<Table extends OptionTable>(command: Command, table: Table): OptionsOf<Table> {
  const given = Object.entries(command.opts()).filter(([name]) => name in table);
  return checkOptions(Object.fromEntries(given), table, (name) => `--${kebabCase(name)}`) as OptionsOf<Table>;
}

/** The tagger's options from the config file, with the command's flags laid over them. */
export async function taggerOptionsOf(command: Command): Promise<TaggerOptions> {
  const given = flagsOf(command, { ...MACHINE_OPTIONS, ...CHOICE_OPTIONS });
  const { catalogue: _, ...config }: TaggerOptions & { catalogue?: string } = await readConfig(command.opts().config);
  // A word that the config file blocks stays blocked when a flag blocks another.
  const block = config.block && given.block ? { block: [...config.block, ...given.block] } : {};
  return { ...overriding(config, given), ...block };
}

/** For a command that selects no tags, and so has no use for the config file's words and choices. */
export async function machineOptionsOf(command: Command): Promise<OptionsOf<typeof MACHINE_OPTIONS>> {
  return Object.fromEntries(Object.entries(await taggerOptionsOf(command)).filter(([name]) => name in MACHINE_OPTIONS));
}
