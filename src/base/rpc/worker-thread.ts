import { type ResourceLimits, Worker } from "node:worker_threads";
import { Limiter, Pending } from "../concurrency.js";
import { FewtagsError, messageOf } from "../errors.js";
import { packagePath } from "../files.js";
import { disableTelemetry } from "../privacy.js";
import { Client, type Functions, type Message, type Result } from "./client.js";

interface Options<Event> {
  /** The script's `workerData`. */
  data?: unknown;
  /** Gets what the script passes to `emit`. */
  onEvent?: (event: Event) => void;
  /** Sends each call only when the one before it has ended. */
  serial?: boolean;
  /** Moves an argument that is a whole buffer's bytes, so the caller's copy becomes empty. */
  transfer?: boolean;
  resourceLimits?: ResourceLimits;
}

/**
 * A worker thread whose script passes `F` to `serve`. The first call starts it. If it dies, the calls that it was sent
 * fail with `INTERNAL`, and the next starts another. While idle it lets the process exit.
 */
export class WorkerThread<F extends Functions & { close(): unknown }, Event = never> {
  readonly #calls = new Pending();
  readonly #serial = new Limiter(1);
  #running?: { worker: Worker; client: Client<F, Event> };
  #unanswered = 0;
  #isClosed = false;

  /** `script` is relative to dist. */
  constructor(
    private readonly script: string,
    private readonly options: Options<Event> = {},
  ) {}

  call<Name extends keyof F>(name: Name, ...args: Parameters<F[Name]>): Result<F, Name> {
    const send = () => this.#send(name, args);
    return this.#calls.add(this.options.serial ? this.#serial.run(send) : send());
  }

  /** Runs the script's `close` after the calls already made: ending a worker during an ONNX run aborts the process. */
  async close(): Promise<void> {
    await this.#calls.settled();
    const closing = this.#running && this.#calls.add(this.#send("close", []));
    this.#isClosed = true;
    // A thread that cannot release what it holds is ended all the same.
    await closing?.catch(() => {});
    await this.#running?.worker.terminate();
  }

  async #send<Name extends keyof F>(name: Name, args: unknown[]): Result<F, Name> {
    if (this.#isClosed) throw new FewtagsError("INTERNAL", "a worker thread stopped: it was closed");
    this.#running ??= this.#start();
    this.#running.worker.ref();
    this.#unanswered++;
    try {
      return await this.#running.client.call(name, args);
    } finally {
      if (--this.#unanswered === 0) this.#running?.worker.unref();
    }
  }

  #start() {
    const { data, onEvent, transfer, resourceLimits } = this.options;
    disableTelemetry();
    // The host's flags may not suit a worker (--input-type).
    const worker = new Worker(packagePath(`dist/${this.script}`), { execArgv: [], workerData: data, resourceLimits });
    const post = (message: Message) => worker.postMessage(message, transfer ? wholeBuffers(message.a ?? []) : []);
    const client = new Client<F, Event>(worker, post, onEvent);
    let cause: unknown = "it ended";
    worker.on("error", (error) => {
      cause = error;
    });
    worker.on("exit", () => {
      this.#running = undefined;
      client.fail({ code: "INTERNAL", message: `a worker thread stopped: ${messageOf(cause)}` });
    });
    return { worker, client };
  }
}

function wholeBuffers(args: unknown[]): ArrayBuffer[] {
  return args.flatMap((arg) =>
    arg instanceof Uint8Array && arg.length === arg.buffer.byteLength ? [arg.buffer as ArrayBuffer] : [],
  );
}
