import { Worker } from "node:worker_threads";
import { FewtagsError, messageOf, toErrorRecord } from "../../core/errors.js";
import { damaged } from "../limits.js";
import { withReader } from "../source.js";
import type { Job, Reply } from "./process.js";

const DECODERS = {
  heic: () => import("./heic.js"),
  jxl: () => import("./jxl.js"),
  bmp: () => import("./bmp.js"),
};
const MAX_FILE_MEGABYTES = 600;
/** A process that has grown past this is replaced. */
const MAX_KEPT_BYTES = 180e6;

// A decoder blocks this thread, so another one watches for the parent's death.
const watch = `setInterval(() => process.ppid === ${Number(process.argv[2])} || process.kill(process.pid, "SIGKILL"), 250)`;
new Worker(watch, { eval: true }).unref();

process.on("message", async ({ format, source, target }: Job) => {
  const { decode } = await DECODERS[format]();
  const reply = await withReader(source, (read, size) => {
    if (size <= MAX_FILE_MEGABYTES * 1e6) return decode(read, size, target);
    throw new FewtagsError("IMAGE_TOO_LARGE", `the file is over the limit of ${MAX_FILE_MEGABYTES} MB for its format`);
  }).then(
    (bitmap): Reply => ({ bitmap, spent: process.memoryUsage.rss() > MAX_KEPT_BYTES }),
    (error): Reply => ({
      error: toErrorRecord(error instanceof FewtagsError ? error : damaged(messageOf(error))),
      spent: true,
    }),
  );
  process.send?.(reply);
});
