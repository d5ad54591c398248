import { SingleBar } from "cli-progress";
import type { Listener } from "../base/records.js";
import { warn } from "./output.js";

/** A bar with rate and time left, on standard error when that is a terminal. */
export class Progress {
  readonly #bar: SingleBar;
  readonly #startMs = performance.now();
  readonly #first: number;
  #done: number;

  constructor(label: string, total: number, unit: string, done = 0) {
    const format = `${label} {bar} {value}/{total} ${unit}, {rate}/s, {eta_formatted} left`;
    const style = { barCompleteChar: "█", barIncompleteChar: "░", barsize: 24, linewrap: true };
    this.#bar = new SingleBar({
      format,
      ...style,
      etaBuffer: 50,
      clearOnComplete: true,
      forceRedraw: true,
      stream: process.stderr,
    });
    this.#bar.start(total, done, { rate: "0" });
    this.#first = done;
    this.#done = done;
  }

  set(done: number): void {
    this.#done = done;
    const rate = (1000 * (done - this.#first)) / (performance.now() - this.#startMs);
    this.#bar.update(done, { rate: rate.toFixed(1) });
  }

  step(): void {
    this.set(this.#done + 1);
  }

  /** Clears the bar's line for other output. It comes back at its next sampleSelection. */
  clear(): void {
    if (process.stderr.isTTY) process.stderr.write("\r\x1b[K");
  }

  stop(): void {
    this.#bar.stop();
  }
}

/** Runs some work with a listener that shows a tagger's events. */
export async function showingEvents<T>(work: (onEvent: Listener) => Promise<T>): Promise<T> {
  let current: { name: string; bar: Progress } | undefined;
  const show = (name: string, done: number, total: number, unit: string, announcement: string) => {
    if (current?.name !== name) {
      current?.bar.stop();
      warn(announcement);
      current = { name, bar: new Progress(name, total, unit, done) };
    }
    current.bar.set(done);
    if (done === total) current.bar.stop();
  };
  try {
    return await work((event) => {
      if (event.type === "notice") warn(event.message);
      if (event.type === "words" && event.total > 20) {
        show(
          `${event.total} words`,
          event.done,
          event.total,
          "words",
          `Learning ${event.total} new words. They are kept for next time.`,
        );
      }
      if (event.type === "download" && event.totalBytes > 1e6) {
        const [done, total] = [event.doneBytes, event.totalBytes].map((bytes) => Math.round(bytes / 1e6));
        show(event.name, done, total, "MB", `Fetching the ${event.name} (${total} MB). This happens once.`);
      }
    });
  } finally {
    current?.bar.stop();
  }
}
