import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from "prom-client";
import type { Job } from "./schemas/jobs.js";

const SECONDS = [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30];

/** What Prometheus is told. No label holds a tag, a path or anything else that a client chose. */
export class Metrics {
  readonly registry = new Registry();
  readonly #requests: Histogram;
  readonly #jobs: Counter;

  constructor(gauges: Record<"photos" | "uploads" | "jobs", () => number>) {
    const registers = [this.registry];
    const gauge = (name: string, help: string, read: () => number) =>
      new Gauge({
        ...{ name, help, registers },
        collect() {
          this.set(read());
        },
      });
    collectDefaultMetrics({ register: this.registry });
    gauge("fewtags_photos", "Photos in the catalogue.", gauges.photos);
    gauge("fewtags_uploads_queued", "Uploads being received, waiting or being tagged.", gauges.uploads);
    gauge("fewtags_jobs_unfinished", "Jobs that are waiting or running.", gauges.jobs);
    this.#requests = new Histogram({
      ...{ name: "fewtags_http_request_duration_seconds", help: "From a request's headers to the end of its reply." },
      ...{ labelNames: ["method", "route", "status"], buckets: SECONDS, registers },
    });
    this.#jobs = new Counter({
      ...{ name: "fewtags_jobs_total", help: "Jobs that have ended." },
      ...{ labelNames: ["type", "state"], registers },
    });
  }

  countRequest(labels: { method: string; route: string; status: number }, seconds: number): void {
    this.#requests.observe(labels, seconds);
  }

  countJob({ type, state }: Job): void {
    this.#jobs.inc({ type, state });
  }
}
