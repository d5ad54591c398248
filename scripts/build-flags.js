// Writes the reference of every command's flags, from the commands themselves.
// Usage: node scripts/build-flags.js [file]
import { writeFileSync } from "node:fs";
import { Help } from "commander";
import { SELECTION_OPTIONS, WORD_OPTIONS } from "../dist/base/options/options.js";
import { MACHINE_FLAGS, Subcommand } from "../dist/cli/options.js";
import { createProgram } from "../dist/cli/program.js";

const help = new Help();
/** Outside code, these would be markup. */
const text = (plain) => plain.replace(/`[^`]*`|[*<|]/g, (part) => (part.length > 1 ? part : `\\${part}`));
const row = (term, meaning) => [`\`${term}\``, text(meaning)];
const flagRow = (flag) => row(flag.flags, `${flag.mandatory ? "required: " : ""}${help.optionDescription(flag)}`);
const holds = (rows, [term, meaning]) => rows.some((each) => each[0] === term && each[1] === meaning);
const link = (title) => `[${title}](#${title.toLowerCase().replaceAll(" ", "-")})`;

/** Padded as Biome pads it. */
function table(body) {
  if (body.length === 0) return [];
  const heading = ["Flag", "Meaning"];
  const widths = heading.map((_, column) => Math.max(...[heading, ...body].map((cells) => cells[column].length)));
  const line = (cells) => `| ${cells.map((cell, column) => cell.padEnd(widths[column])).join(" | ")} |`;
  return [[heading, widths.map((width) => "-".repeat(width)), ...body].map(line).join("\n")];
}

/** Flags that several commands take are listed once. */
const groups = Object.entries({
  "choice flags": SELECTION_OPTIONS,
  "word flags": WORD_OPTIONS,
  "machine flags": MACHINE_FLAGS,
}).map(([title, options]) => ({ title, rows: new Subcommand().flags(options).options.map(flagRow) }));

const leavesOf = (command) => (command.commands.length > 0 ? command.commands.flatMap(leavesOf) : [command]);
const nameOf = (command) => (command.parent.parent ? `${nameOf(command.parent)} ${command.name()}` : command.name());

function sectionOf(command) {
  const rows = command.options.map(flagRow);
  const shared = groups.filter((group) => group.rows.every((each) => holds(rows, each)));
  const operands = command.registeredArguments.filter((operand) => operand.description);
  return [
    `### ${nameOf(command)}`,
    `\`${help.commandUsage(command)}\`: ${text(command.description())}.`,
    ...table([
      ...operands.map((operand) => row(operand.name(), operand.description)),
      ...rows.filter((each) => !shared.some((group) => holds(group.rows, each))),
    ]),
    ...(shared.length > 0 ? [`Also the ${shared.map(({ title }) => link(title)).join(", ")}.`] : []),
  ];
}

const commands = leavesOf(await createProgram());
const blocks = [
  "# Flags",
  "Every command's flags, as `fewtags COMMAND --help` prints them. `npm run flags` writes this page from the source.",
  commands.map((command) => link(nameOf(command))).join(", "),
  "## Shared flags",
  ...groups.flatMap(({ title, rows }) => [`### ${title[0].toUpperCase()}${title.slice(1)}`, ...table(rows)]),
  "## Commands",
  ...commands.flatMap(sectionOf),
];
writeFileSync(process.argv[2] ?? new URL("../docs/flags.md", import.meta.url), `${blocks.join("\n\n")}\n`);
