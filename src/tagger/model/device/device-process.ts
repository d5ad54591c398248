import { type ChildProcess, fork } from "node:child_process";
import type { Socket } from "node:net";
import { type ErrorCode, FewtagsError, messageOf } from "../../../base/errors.js";
import { packagePath } from "../../../base/files.js";
import type { Jobs, Reply } from "./child.js";

/** Long enough for Core ML to compile the model, or a software driver to run a batch. */
const PATIENCE_MS = 300_000;
const LOG_CHARACTERS = 8192;

/**
 * A child process that runs the functions of child.ts, one call at a time. A driver that crashes, hangs or prints
 * does so there. While idle it lets its parent exit.
 */
export class DeviceProcess {
  /** The end of what it printed, where drivers give their reasons. Whole once it is closed. */
  log = "";
  readonly #child: ChildProcess;
  readonly #ended: Promise<void>;
  #settle?: (reply: Reply) => void;
  #death?: Reply;

  constructor(private readonly patienceMs = PATIENCE_MS) {
    this.#child = fork(packagePath("dist/tagger/model/device/child.js"), {
      execArgv: [],
      serialization: "advanced",
      stdio: ["ignore", "ignore", "pipe", "ipc"],
    });
    this.#child.stderr?.setEncoding("utf8").on("data", (text: string) => {
      this.log = (this.log + text).slice(-LOG_CHARACTERS);
    });
    this.#child.on("message", (reply: Reply) => this.#settle?.(reply));
    this.#child.on("error", (error) => this.#die(`its process failed: ${messageOf(error)}`));
    this.#ended = new Promise((resolve) => {
      this.#child.on("close", (status, signal) => {
        // Ctrl-C reaches the whole process group, and is no fault of the device.
        if (signal === "SIGINT" || signal === "SIGTERM") this.#die("the device's process was interrupted", "CLOSED");
        else this.#die(`its process crashed (${signal ?? `status ${status}`})`);
        resolve();
      });
    });
    this.#hold("unref");
  }

  /** Whatever goes wrong in the provider rejects with `DEVICE_FAILED`. */
  async call<Name extends keyof Jobs>(name: Name, ...args: Parameters<Jobs[Name]>) {
    const timer = setTimeout(() => this.#die(`it gave no answer in ${this.patienceMs / 1000} s`), this.patienceMs);
    const reply = await new Promise<Reply>((resolve) => {
      if (this.#death) return resolve(this.#death);
      this.#settle = resolve;
      // A failure to send means that it has died, and its closing says how.
      this.#child.send({ name, args }, () => {});
    });
    clearTimeout(timer);
    if ("value" in reply) return reply.value as Awaited<ReturnType<Jobs[Name]>>;
    const { code, message } = reply.error;
    throw new FewtagsError(code === "INTERNAL" ? "DEVICE_FAILED" : code, message);
  }

  /** Ends it at once, and fails the call under way. */
  async close(): Promise<void> {
    this.#hold("ref");
    this.#die("it was stopped");
    await this.#ended;
  }

  #die(message: string, code: ErrorCode = "DEVICE_FAILED"): void {
    this.#death ??= { error: { code, message } };
    this.#child.kill("SIGKILL");
    this.#settle?.(this.#death);
  }

  /** During a call, its timer keeps the parent alive. */
  #hold(how: "ref" | "unref"): void {
    for (const handle of [this.#child, this.#child.channel, this.#child.stderr as Socket | null]) handle?.[how]();
  }
}
