import { createBirpc } from "birpc";
import { type ErrorRecord, FewtagsError } from "../errors.js";

export type Functions = Record<string, (...args: never[]) => unknown>;
export type Result<F extends Functions, Name extends keyof F> = Promise<Awaited<ReturnType<F[Name]>>>;

/** The parts of birpc's messages that are looked at here: a call's arguments, and a reply's error. */
export interface Message {
  a?: unknown[];
  e?: unknown;
}

const revive = ({ code, message }: ErrorRecord) => new FewtagsError(code, message);

/** The calling end of `serve`, for the life of one thread or process. */
export class Client<F extends Functions, Event = never> {
  readonly #rpc;
  #failure?: ErrorRecord;

  constructor(peer: NodeJS.EventEmitter, post: (message: Message) => void, onEvent?: (event: Event) => void) {
    this.#rpc = createBirpc<Record<string, (...args: unknown[]) => unknown>, object, false>(
      { onEvent },
      {
        post,
        // If this returned anything, birpc would await it, and send the first call late.
        on: (listener) => void peer.on("message", listener),
        deserialize: (message: Message) => (message.e ? { ...message, e: revive(message.e as ErrorRecord) } : message),
        timeout: -1,
        proxify: false,
      },
    );
  }

  get hasFailed(): boolean {
    return this.#failure !== undefined;
  }

  call<Name extends keyof F>(name: Name, args: unknown[]): Result<F, Name> {
    if (this.#failure) return Promise.reject(revive(this.#failure));
    return this.#rpc.$call(name as string, ...args) as Result<F, Name>;
  }

  /** Rejects the calls under way and all later ones, with the first failure that it was given. */
  fail(failure: ErrorRecord): void {
    this.#failure ??= failure;
    this.#rpc.$rejectPendingCalls(({ reject }) => reject(revive(failure)));
  }
}
