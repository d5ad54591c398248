import { parentPort, Worker } from "node:worker_threads";
import { Pending } from "../base/concurrency.js";
import { type ErrorRecord, FewtagsError, messageOf, toErrorRecord } from "../base/errors.js";
import { packagePath } from "../base/files.js";
import { disableTelemetry } from "../base/privacy.js";

type Functions = Record<string, (...args: never[]) => unknown> & { close(): Promise<void> };
type Message<Event> = { id: number; value: unknown } | { id: number; error: ErrorRecord } | { event: Event };

/** A worker thread whose functions can be called many at a time. If it dies, the next call starts another. */
export class Remote<Offered extends Functions, Event> {
  readonly #waiting = new Map<number, (reply: { value: unknown } | { error: ErrorRecord }) => void>();
  readonly #calls = new Pending();
  #worker?: Worker;
  #lastId = 0;

  /** `script` is in dist/server, and gets `data` as its `workerData`. */
  constructor(
    private readonly script: string,
    private readonly data: unknown,
    private readonly onEvent: (event: Event) => void,
  ) {}

  /** An argument that is a whole buffer's bytes is moved, so the caller's copy becomes empty. */
  call<Name extends keyof Offered>(name: Name, ...args: Parameters<Offered[Name]>) {
    const id = ++this.#lastId;
    const moved = (args as unknown[]).flatMap((given) =>
      given instanceof Uint8Array && given.length === given.buffer.byteLength ? [given.buffer as ArrayBuffer] : [],
    );
    const result = new Promise((resolve, reject) => {
      this.#worker ??= this.#start();
      this.#worker.postMessage({ id, name, args }, moved);
      this.#waiting.set(id, (reply) => {
        this.#waiting.delete(id);
        if ("error" in reply) reject(new FewtagsError(reply.error.code, reply.error.message));
        else resolve(reply.value);
      });
    });
    return this.#calls.add(result as Promise<Awaited<ReturnType<Offered[Name]>>>);
  }

  /** Waits for the calls already made: ending a worker in the middle of an ONNX run aborts the process. */
  async close(): Promise<void> {
    await this.#calls.settled();
    if (this.#worker) await this.call("close", ...([] as unknown as Parameters<Offered["close"]>));
    await this.#worker?.terminate();
  }

  #start(): Worker {
    disableTelemetry();
    const worker = new Worker(packagePath(`dist/server/${this.script}`), { execArgv: [], workerData: this.data });
    let cause: unknown = "it ended";
    return worker
      .on("message", (message: Message<Event>) =>
        "event" in message ? this.onEvent(message.event) : this.#waiting.get(message.id)?.(message),
      )
      .on("error", (error) => {
        cause = error;
      })
      .on("exit", () => {
        this.#worker = undefined;
        const error = { code: "INTERNAL" as const, message: `a worker thread stopped: ${messageOf(cause)}` };
        for (const settle of this.#waiting.values()) settle({ error });
      });
  }
}

/** In the worker: answers a `Remote`'s calls. */
export function offer(functions: Functions): void {
  parentPort?.on("message", async ({ id, name, args }: { id: number; name: string; args: never[] }) => {
    try {
      parentPort?.postMessage({ id, value: await functions[name](...args) });
    } catch (error) {
      parentPort?.postMessage({ id, error: toErrorRecord(error) });
    }
  });
}

/** In the worker: tells the `Remote`'s listener. */
export function emit<Event>(event: Event): void {
  parentPort?.postMessage({ event });
}
