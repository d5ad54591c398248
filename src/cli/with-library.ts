import type { Command } from "commander";
import { readConfig } from "../base/options/config-file.js";
import { cacheFolder } from "../base/options/folders.js";
import { CATALOGUE_OPTION, MACHINE_OPTIONS } from "../base/options/options.js";
import { makeCachePrivate } from "../base/options/private-cache.js";
import type { LibraryOptions } from "../library/context/options.js";
import type { Failure, IndexProgress, IndexReport } from "../library/context/types.js";
import { type Library, openLibrary } from "../library/library.js";
import { flagsOf } from "./options.js";
import { SOME_FAILED, warn, warnOfVideos } from "./output.js";
import { Progress, showingEvents } from "./progress.js";

const STAGES = { encoding: "Indexing", retagging: "Retagging", writing: "Writing" };

/** Opens the library for a command's work, with the config file's options as its defaults, and closes it. */
export async function withLibrary<T>(
  command: Command,
  create: boolean,
  work: (library: Library) => Promise<T>,
): Promise<T> {
  const flags = flagsOf(command, { ...MACHINE_OPTIONS, ...CATALOGUE_OPTION });
  const { scores: _, ...config } = await readConfig(command.opts().config);
  const options: LibraryOptions = { ...config, ...flags };
  makeCachePrivate(cacheFolder(options.cacheDir));
  return showingEvents(async (onEvent) => {
    const library = await openLibrary({ ...options, create, onEvent });
    try {
      return await work(library);
    } finally {
      await library.close();
    }
  });
}

/** For a command that encodes as the catalogue does, whatever its flags say. */
export async function warnIfOverruled(command: Command, library: Library): Promise<void> {
  for (const name of ["quality", "precision"] as const) {
    const given = command.opts()[name];
    const kept = given && (await library.status()).settings[name];
    if (kept && kept !== given) warn(`using --${name} ${kept}, as the catalogue does; "fewtags index" can change that`);
  }
}

export function showFailure({ path, error }: Failure): void {
  process.exitCode = SOME_FAILED;
  warn(`${path}: ${error.message} (${error.code})`);
}

/** Runs some work with the options that show an index's progress and failures. */
export async function showingIndex<T>(
  work: (listeners: { onProgress(progress: IndexProgress): void; onFailure(failure: Failure): void }) => Promise<T>,
): Promise<T> {
  let bar: Progress | undefined;
  const onProgress = ({ stage, done, total }: IndexProgress) => {
    bar ??= new Progress(STAGES[stage], total, "photos");
    bar.set(done);
    if (done < total) return;
    bar.stop();
    bar = undefined;
  };
  return work({ onProgress, onFailure: showFailure }).finally(() => bar?.stop());
}

export function warnOfGaps({ offline, skippedVideos, untagged }: IndexReport): void {
  for (const { path, reason } of untagged) warn(`${path}: ${reason}`);
  for (const path of offline)
    warn(`${path} is missing or empty, so its photos are kept. If they are gone for good, run: fewtags forget FOLDER`);
  warnOfVideos(skippedVideos);
}
