import { type ChildProcess, fork } from "node:child_process";
import type { Socket } from "node:net";
import type { ErrorRecord } from "../errors.js";
import { packagePath } from "../files.js";
import { Client, type Functions, type Result } from "./client.js";

const LOG_CHARACTERS = 8192;

/** Why a process gave no answer. */
export type Ending =
  | { type: "error"; error: Error }
  | { type: "exit"; status: number | null; signal: NodeJS.Signals | null }
  | { type: "timeout"; seconds: number }
  | { type: "closed" };

interface Options {
  /** The stream that `log` keeps. The other is dropped. */
  log: "stdout" | "stderr";
  /** What the call under way, and every later one, fails with. */
  errorFor(ending: Ending): ErrorRecord;
  args?: string[];
  detached?: boolean;
}

/**
 * A child process whose script passes `F` to `serve`, for code that may crash, hang or print. It starts at once and is
 * never restarted. While idle it lets its parent exit.
 */
export class Subprocess<F extends Functions> {
  /** The end of what it printed. Whole once it is closed. */
  log = "";
  readonly #child: ChildProcess;
  readonly #client: Client<F>;
  readonly #ended: Promise<void>;

  /** `script` is relative to dist. */
  constructor(
    script: string,
    private readonly options: Options,
  ) {
    const { log, args = [], detached } = options;
    const child = fork(packagePath(`dist/${script}`), args, {
      execArgv: [],
      serialization: "advanced",
      stdio: ["ignore", log === "stdout" ? "pipe" : "ignore", log === "stderr" ? "pipe" : "ignore", "ipc"],
      detached,
    });
    this.#child = child;
    // A process that cannot be sent to has died or never started, and an event below says how.
    this.#client = new Client(child, (message) => child.send?.(message, () => {}));
    child[log]?.setEncoding("utf8").on("data", (text: string) => {
      this.log = (this.log + text).slice(-LOG_CHARACTERS);
    });
    child.on("error", (error) => this.#end({ type: "error", error }));
    child.on("close", (status, signal) => this.#end({ type: "exit", status, signal }));
    this.#ended = new Promise((resolve) => child.on("close", () => resolve()));
    this.#keepParentAlive("unref");
  }

  get isAlive(): boolean {
    return this.#child.connected && !this.#client.hasFailed;
  }

  /** Kills the process if it does not answer in time. Until then, the timer keeps the parent alive. */
  callWithin<Name extends keyof F>(timeoutMs: number, name: Name, ...args: Parameters<F[Name]>): Result<F, Name> {
    const timer = setTimeout(() => this.#end({ type: "timeout", seconds: timeoutMs / 1000 }), timeoutMs);
    return this.#client.call(name, args).finally(() => clearTimeout(timer));
  }

  /** Kills it, which fails the call under way, and waits until its memory is free. */
  async close(): Promise<void> {
    this.#keepParentAlive("ref");
    this.#end({ type: "closed" });
    if (this.#child.pid !== undefined) await this.#ended;
  }

  #end(ending: Ending): void {
    this.#client.fail(this.options.errorFor(ending));
    if (this.#child.pid !== undefined) this.#child.kill("SIGKILL");
  }

  #keepParentAlive(how: "ref" | "unref"): void {
    const child = this.#child;
    for (const handle of [child, child.channel, child[this.options.log] as Socket | null]) handle?.[how]();
  }
}
