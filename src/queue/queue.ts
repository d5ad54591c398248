import { FewtagsError } from "../base/errors.js";
import { checkOptions } from "../base/options/options.js";
import type { EncodingQueue, RemoteEncoder } from "../library/context/types.js";
import type { Engine } from "../tagger/engine.js";
import { visionShape } from "../tagger/model/vision-graphs.js";
import { Connection } from "./connection.js";
import { QueueEncoder } from "./encoder.js";
import { kindOf, queueName } from "./format.js";
import { QUEUE_OPTIONS, type QueueOptions } from "./options.js";

/** Connects to the Redis at `url`. Give the result to a library's `index` or `watch`, as its `queue`. */
export async function openQueue(url: string, given: QueueOptions = {}): Promise<Queue> {
  const options = checkOptions(given, QUEUE_OPTIONS);
  return new Queue(await Connection.open(url, options), options.depth);
}

/** An indexer's connection to the workers. It keeps its process alive until it is closed. */
export class Queue implements EncodingQueue {
  /** Without its password. */
  readonly url: string;
  readonly #connection: Connection;
  readonly #depth?: number;
  readonly #encoders = new Map<string, QueueEncoder>();
  #closed?: Promise<void>;

  /** @internal */
  constructor(connection: Connection, depth?: number) {
    this.#connection = connection;
    this.#depth = depth;
    this.url = connection.safeUrl;
  }

  /** For the library: an encoder whose bags can stand in for the engine's. */
  encoderFor(engine: Pick<Engine, "model" | "quality" | "size">): RemoteEncoder {
    if (this.#closed) throw new FewtagsError("CLOSED", "this queue is closed; open another");
    const kind = kindOf(engine);
    const encoder =
      this.#encoders.get(queueName(kind)) ??
      new QueueEncoder(this.#connection, kind, visionShape(engine.model.vision).width, this.#depth);
    this.#encoders.set(queueName(kind), encoder);
    return encoder;
  }

  /** A run that is still using it rejects, and keeps what it has done. */
  close(): Promise<void> {
    this.#closed ??= Promise.all([...this.#encoders.values()].map((encoder) => encoder.close())).then(() =>
      this.#connection.close(),
    );
    return this.#closed;
  }
}
