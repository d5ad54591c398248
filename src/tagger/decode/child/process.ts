import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import type { Socket } from "node:net";
import { type ErrorRecord, FewtagsError, messageOf, toErrorRecord } from "../../../base/errors.js";
import { packagePath } from "../../../base/files.js";
import { alone, overBudget } from "../budget.js";
import type { Bitmap } from "../formats/render.js";
import type { Input } from "../formats/vips.js";
import type { Rendering, Target } from "../picture.js";
import { withFile } from "../source.js";

export interface Job extends Input {
  /** `vips` is any file that libvips reads. */
  format: "heic" | "jxl" | "bmp" | "vips";
  target: Target;
  /** The file in a few words, for when it takes too much memory. */
  what?: string;
}

/** `spent` asks for a fresh process: WebAssembly's memory never shrinks, and after a fault it cannot be trusted. */
export type Reply = ({ decoded: Bitmap | Rendering } | { error: ErrorRecord }) & { spent: boolean };

/** What the child prints before it ends itself for taking too much memory. */
export const OVER_BUDGET = "over budget";

/** Several times what the largest HEIC takes. */
const TIMEOUT_MS = 300_000;
const IDLE_MS = 10_000;
/** A message is copied several times on its way, so more bytes than this go through a file. */
const MAX_SENT_BYTES = 16e6;

const NAMES = { heic: "HEIC", jxl: "JPEG XL", bmp: "BMP", vips: "picture" };

let current: ChildProcess | undefined;
let idle: NodeJS.Timeout | undefined;

/** Decodes in a process of its own, which starts when it is needed and does not keep this one alive while idle. */
export function decodeInChild(job: Job & { format: "vips" }): Promise<Rendering>;
export function decodeInChild(job: Job, timeoutMs?: number): Promise<Bitmap>;
export function decodeInChild(job: Job, timeoutMs = TIMEOUT_MS): Promise<Bitmap | Rendering> {
  const decode = async (source: Job["source"]) => {
    clearTimeout(idle);
    // A large picture needs all of the limit, of which a process that has worked already has used some.
    if (current && job.format === "vips") await stop(current);
    if (!current?.connected) current = start();
    const child = current;
    const reply = await ask(child, { ...job, source }, timeoutMs);
    if (reply.spent) await stop(child);
    else idle = setTimeout(() => stop(child), IDLE_MS).unref();
    if ("error" in reply) throw new FewtagsError(reply.error.code, reply.error.message);
    return reply.decoded;
  };
  const { source } = job;
  // The child keeps the working folder that it started in, so a path is made absolute.
  return alone(() =>
    typeof source !== "string" && source.length <= MAX_SENT_BYTES ? decode(source) : withFile(source, decode),
  );
}

function start(): ChildProcess {
  const child = fork(packagePath("dist/tagger/decode/child/main.js"), [String(process.pid)], {
    execArgv: [],
    serialization: "advanced",
    stdio: ["ignore", "pipe", "ignore", "ipc"],
    // Out of the terminal's reach, so that a Ctrl-C that the host survives does not fail a good photo.
    detached: process.platform !== "win32",
  });
  child.on("error", () => {}).unref();
  (child.stdout as Socket | null)?.unref();
  return child;
}

/** The timer keeps this process alive until the answer comes. */
function ask(child: ChildProcess, job: Job, timeoutMs: number): Promise<Reply> {
  return new Promise((answer) => {
    let isOverBudget = false;
    const onOutput = (chunk: Buffer) => {
      isOverBudget ||= chunk.includes(OVER_BUDGET);
    };
    const settle = (reply: Reply) => {
      clearTimeout(timer);
      child.stdout?.off("data", onOutput);
      child.off("message", settle).off("close", ended).off("error", fail).channel?.unref();
      answer(reply);
    };
    const fail = (reason: unknown) =>
      settle({ error: { code: "INTERNAL", message: `its decoder stopped: ${messageOf(reason)}` }, spent: true });
    const ended = (code: number | null, signal: string | null) =>
      isOverBudget
        ? settle({ error: toErrorRecord(overBudget(job.what ?? `this ${NAMES[job.format]}`)), spent: true })
        : fail(signal ?? `exit code ${code}`);
    const timer = setTimeout(fail, timeoutMs, `it took over the limit of ${timeoutMs / 1000} seconds`);
    child.stdout?.on("data", onOutput);
    child.on("message", settle).on("close", ended).on("error", fail);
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
