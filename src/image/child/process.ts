import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import { resolve } from "node:path";
import { type ErrorRecord, FewtagsError, messageOf } from "../../core/errors.js";
import { packagePath } from "../../core/files.js";
import { largeDecodes } from "../limits.js";
import type { Target } from "../picture.js";
import type { Bitmap } from "../render.js";
import type { PhotoSource } from "../source.js";

export interface Job {
  format: "heic" | "jxl" | "bmp";
  source: PhotoSource;
  target: Target;
}

/** `spent` asks for a fresh process: WebAssembly's memory never shrinks, and after a fault it cannot be trusted. */
export type Reply = ({ bitmap: Bitmap } | { error: ErrorRecord }) & { spent: boolean };

/** Several times what the largest HEIC takes. */
const TIMEOUT_MS = 300_000;
const IDLE_MS = 10_000;

let current: ChildProcess | undefined;
let idle: NodeJS.Timeout | undefined;

/** Decodes in a process of its own, which starts when it is needed and does not keep this one alive while idle. */
export function decodeInChild(job: Job, timeoutMs = TIMEOUT_MS): Promise<Bitmap> {
  // The child keeps the working folder that it started in.
  const source = typeof job.source === "string" ? resolve(job.source) : job.source;
  return largeDecodes.run(async () => {
    clearTimeout(idle);
    if (!current?.connected) current = start();
    const child = current;
    const reply = await ask(child, { ...job, source }, timeoutMs);
    if (reply.spent) await stop(child);
    else idle = setTimeout(() => stop(child), IDLE_MS).unref();
    if ("error" in reply) throw new FewtagsError(reply.error.code, reply.error.message);
    return reply.bitmap;
  });
}

function start(): ChildProcess {
  const child = fork(packagePath("dist/image/child/main.js"), [String(process.pid)], {
    execArgv: [],
    serialization: "advanced",
    stdio: ["ignore", "ignore", "ignore", "ipc"],
    // Out of the terminal's reach, so that a Ctrl-C that the host survives does not fail a good photo.
    detached: process.platform !== "win32",
  });
  child.on("error", () => {}).unref();
  return child;
}

/** The timer keeps this process alive until the answer comes. */
function ask(child: ChildProcess, job: Job, timeoutMs: number): Promise<Reply> {
  return new Promise((answer) => {
    const settle = (reply: Reply) => {
      clearTimeout(timer);
      child.off("message", settle).off("exit", ended).off("error", fail).channel?.unref();
      answer(reply);
    };
    const fail = (reason: unknown) =>
      settle({ error: { code: "INTERNAL", message: `its decoder stopped: ${messageOf(reason)}` }, spent: true });
    const ended = (code: number | null, signal: string | null) => fail(signal ?? `exit code ${code}`);
    const timer = setTimeout(fail, timeoutMs, `it took over the limit of ${timeoutMs / 1000} seconds`);
    child.on("message", settle).on("exit", ended).on("error", fail);
    // A process that could not be started has no channel, and reports an error.
    child.send?.(job);
  });
}

/** Waits until its memory is free. */
async function stop(child: ChildProcess): Promise<void> {
  if (current === child) current = undefined;
  child.ref();
  if (child.pid !== undefined && child.kill("SIGKILL")) await once(child, "exit").catch(() => {});
}
