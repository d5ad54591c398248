import { Worker } from "node:worker_threads";
import { type ErrorRecord, FewtagsError, messageOf } from "../base/errors.js";
import { packagePath } from "../base/files.js";
import { disableTelemetry } from "../base/privacy.js";
import type { Jobs } from "./worker.js";

export type Reply = { value: unknown } | { error: ErrorRecord };

/** A worker thread that runs the functions of worker.ts, one call at a time. While idle it lets the process exit. */
export class Thread {
  readonly #worker: Worker;
  #settle?: (reply: Reply) => void;
  #last: Promise<unknown> = Promise.resolve();
  #death?: ErrorRecord;

  constructor() {
    disableTelemetry();
    // The host's flags may not suit a worker (--input-type), and a small young heap keeps memory flat.
    const options = { execArgv: [], resourceLimits: { maxYoungGenerationSizeMb: 8 } };
    this.#worker = new Worker(packagePath("dist/tagger/worker.js"), options);
    const die = (reason: unknown) => {
      this.#death ??= { code: "INTERNAL", message: `a worker thread stopped: ${messageOf(reason)}` };
      this.#settle?.({ error: this.#death });
    };
    this.#worker
      .on("message", (reply: Reply) => this.#settle?.(reply))
      .on("error", die)
      .on("exit", die);
    this.#worker.unref();
  }

  get alive(): boolean {
    return !this.#death;
  }

  call<Name extends keyof Jobs>(name: Name, ...args: Parameters<Jobs[Name]>): Promise<Awaited<ReturnType<Jobs[Name]>>> {
    const result = this.#last.then(() => this.#send(name, args));
    this.#last = result.catch(() => {});
    return result as Promise<Awaited<ReturnType<Jobs[Name]>>>;
  }

  /** Waits for the calls already made: ending a worker in the middle of an ONNX run aborts the process. */
  async close(): Promise<void> {
    await this.call("release").catch(() => {});
    await this.#worker.terminate();
  }

  async #send(name: string, args: unknown[]): Promise<unknown> {
    const reply = await new Promise<Reply>((resolve) => {
      if (this.#death) return resolve({ error: this.#death });
      this.#settle = resolve;
      this.#worker.postMessage({ name, args });
      this.#worker.ref();
    });
    this.#worker.unref();
    if ("error" in reply) throw new FewtagsError(reply.error.code, reply.error.message);
    return reply.value;
  }
}

/** Does some work in a thread of its own, whose memory is given back afterwards. */
export async function inThread<T>(work: (thread: Thread) => Promise<T>): Promise<T> {
  const thread = new Thread();
  try {
    return await work(thread);
  } finally {
    await thread.close();
  }
}
