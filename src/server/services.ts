import type { IncomingMessage, ServerResponse } from "node:http";
import type { FastifyBaseLogger, FastifyInstance, RawServerDefault } from "fastify";
import type { ZodTypeProvider } from "fastify-type-provider-zod";
import type { Catalogue } from "../catalogue/catalogue.js";
import type { TaggerEvent } from "../core/records.js";
import type { ThumbnailCache } from "../library/thumbnails.js";
import type { DeskFunctions } from "./desk/main.js";
import type { Access, Guard } from "./guard.js";
import type { Intake } from "./intake.js";
import type { JobQueue } from "./jobs.js";
import type { Metrics } from "./metrics.js";
import type { Limits } from "./options.js";
import type { Remote } from "./remote.js";
import type { Jobs } from "./schemas/jobs.js";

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
  /** Only for reading a row or two. All else is the desk's. */
  catalogue: Catalogue;
  desk: Remote<DeskFunctions, TaggerEvent>;
  jobs: JobQueue;
  intake: Intake;
  thumbnails: ThumbnailCache;
  guard: Guard;
  metrics: Metrics;
  limits: Limits;
  revision(): string;
  download(): Jobs["download"];
}
