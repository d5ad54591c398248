export type { QueueOptions, WorkerOptions } from "./options.js";
export { openQueue, type Queue } from "./queue.js";
export { type QueueWorker, startWorker } from "./worker.js";
