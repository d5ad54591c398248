import { mkdtemp, rm, symlink } from "node:fs/promises";
import { tmpdir } from "node:os";
import { extname, join, resolve } from "node:path";
import type { ExifTool } from "exiftool-vendored";
import { FewtagsError, messageOf } from "../core/errors.js";

export interface ExifToolOutput {
  stdout: string;
  errors: string[];
  warnings: string[];
}

/** Rewriting a large file on a slow disk takes minutes. */
const TIMEOUT_MS = 600_000;

let shared: ExifTool | undefined;

/**
 * Runs one command in a shared ExifTool, which starts when it is first needed and does not keep the process alive.
 * Arguments go one a line, so a user's path must come through `withPlainName`.
 */
export async function runExifTool(args: readonly string[]): Promise<ExifToolOutput> {
  if (args.some((argument) => /[\r\n]/.test(argument)))
    throw new FewtagsError("INTERNAL", "an argument for ExifTool holds a line break");
  const { ExifTool, ExifToolTask } = await import("exiftool-vendored");
  class Command extends ExifToolTask<ExifToolOutput> {
    protected parse(stdout: string): ExifToolOutput {
      return { stdout, errors: this.errors, warnings: this.warnings };
    }
  }
  shared ??= new ExifTool({ maxProcs: 2, taskTimeoutMillis: TIMEOUT_MS, maxProcAgeMillis: 2 * TIMEOUT_MS });
  return shared
    .enqueueTask(() => new Command(["-charset", "filename=utf8", ...args]), false)
    .catch((cause) => {
      throw new FewtagsError("MISSING_PROGRAM", `ExifTool, which needs Perl, failed: ${messageOf(cause)}`, { cause });
    });
}

/**
 * Gives `work` a name for a file that ExifTool cannot take for an option or for two arguments: its absolute path, or
 * a link to it. ExifTool's own escape, #[CSTR], would put a backslash before every $ and @.
 */
export async function withPlainName<T>(path: string, work: (name: string) => Promise<T>): Promise<T> {
  const absolute = resolve(path);
  if (!/[\r\n]/.test(absolute)) return work(absolute);
  const folder = await mkdtemp(join(tmpdir(), "fewtags-"));
  try {
    const link = join(folder, `file${extname(absolute).replace(/[\r\n]/g, "")}`);
    await symlink(absolute, link);
    return await work(link);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
