import type { IncomingMessage, ServerResponse } from "node:http";
import type { FastifyBaseLogger, FastifyInstance, RawServerDefault } from "fastify";
import type { ZodTypeProvider } from "fastify-type-provider-zod";
import type { TaggerEvent } from "../base/records.js";
import type { WorkerThread } from "../base/rpc/worker-thread.js";
import type { Catalogue } from "../library/catalogue/catalogue.js";
import type { ThumbnailCache } from "../library/context/thumbnails.js";
import type { Access, Guard } from "./access/guard.js";
import type { JobQueue } from "./jobs/job-queue.js";
import type { Metrics } from "./metrics.js";
import type { Limits } from "./options.js";
import type { RequestFunctions } from "./request-worker/main.js";
import type { Jobs } from "./schemas/jobs.js";
import type { UploadQueue } from "./upload-queue.js";

export type App = FastifyInstance<
  RawServerDefault,
  IncomingMessage,
  ServerResponse,
  FastifyBaseLogger,
  ZodTypeProvider
>;

declare module "fastify" {
  interface FastifyContextConfig {
    /** The default is `owner`. */
    access?: Access;
    /** Its body is an image, which its handler reads. */
    upload?: boolean;
  }
  interface FastifyRequest {
    isOwner: boolean;
  }
}

/** What the routes work with. */
export interface Services {
  /** Only for reading a row or two. All else is the request worker's. */
  catalogue: Catalogue;
  worker: WorkerThread<RequestFunctions, TaggerEvent>;
  jobs: JobQueue;
  uploads: UploadQueue;
  thumbnails: ThumbnailCache;
  guard: Guard;
  metrics: Metrics;
  limits: Limits;
  revision(): string;
  download(): Jobs["download"];
}
