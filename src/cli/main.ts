#!/usr/bin/env node
import { createRequire } from "node:module";
import { Command, CommanderError } from "commander";
import { FewtagsError, messageOf } from "../core/errors.js";
import { downloadCommand } from "./download.js";
import { evaluateCommand } from "./evaluate.js";
import { explainCommand } from "./explain.js";
import { COULD_NOT_RUN, warn } from "./output.js";
import { tagCommand } from "./tag.js";
import { trainCommand } from "./train.js";
import { vocabularyCommand } from "./vocabulary.js";

const { description, version } = createRequire(import.meta.url)("../../package.json");
const program = new Command("fewtags")
  .description(description)
  .version(version)
  .exitOverride()
  .configureOutput({
    outputError: (text) =>
      warn(
        text
          .replace(/^error: /, "")
          .trim()
          .replaceAll("\n", " "),
      ),
  });
for (const command of [tagCommand, explainCommand, vocabularyCommand, trainCommand, evaluateCommand, downloadCommand]) {
  program.addCommand(command());
}
(function passSettingsDown(parent: Command) {
  for (const child of parent.commands) passSettingsDown(child.copyInheritedSettings(parent));
})(program);

try {
  await program.parseAsync();
} catch (error) {
  const isHelp = error instanceof CommanderError && error.exitCode === 0;
  process.exitCode = isHelp ? 0 : COULD_NOT_RUN;
  if (error instanceof FewtagsError) warn(`${error.message} (${error.code})`);
  else if (!(error instanceof CommanderError)) warn(messageOf(error));
}
