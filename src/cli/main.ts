#!/usr/bin/env node
import { CommanderError } from "commander";
import { FewtagsError, messageOf } from "../base/errors.js";
import { COULD_NOT_RUN, warn } from "./output.js";
import { createProgram } from "./program.js";

const program = await createProgram(process.argv[2]);
try {
  await program.parseAsync();
} catch (error) {
  const isHelp = error instanceof CommanderError && error.exitCode === 0;
  process.exitCode = isHelp ? 0 : COULD_NOT_RUN;
  if (error instanceof FewtagsError) warn(`${error.message} (${error.code})`);
  else if (!(error instanceof CommanderError)) warn(messageOf(error));
}
