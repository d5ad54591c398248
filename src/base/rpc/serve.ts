import { parentPort } from "node:worker_threads";
import { createBirpc } from "birpc";
import { toErrorRecord } from "../errors.js";
import type { Functions, Message } from "./client.js";

const post = (message: Message) => (parentPort ? parentPort.postMessage(message) : process.send?.(message));

/** In the script of a `WorkerThread` or `Subprocess`: answers its calls, including those made before now. */
export function serve(functions: Functions): void {
  createBirpc(functions, {
    post,
    on: (listener) => void (parentPort ?? process).on("message", listener),
    bind: "functions",
    // A structured clone of an error loses its class and its code.
    serialize: (message: Message) => (message.e ? { ...message, e: toErrorRecord(message.e) } : message),
    // A result that cannot be cloned fails its call, not the thread.
    onGeneralError: () => true,
  });
}

// It does not listen, since the first listener would take the calls that are waiting for `serve`.
const events = createBirpc<{ onEvent(event: unknown): void }>({}, { post, on: () => {} });

/** In the script of a `WorkerThread`: calls its `onEvent`. Events and results arrive in the order they were sent. */
export function emit<Event>(event: Event): void {
  events.$callEvent("onEvent", event);
}
