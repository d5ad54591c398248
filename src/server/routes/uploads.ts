import type { FastifyRequest } from "fastify";
import { HttpError } from "../errors.js";
import { JPEG, replies } from "../openapi.js";
import { ExplainQuery, Explanation, TaggedUpload, TagQuery } from "../schemas/uploads.js";
import type { App, Services } from "../services.js";
import { PREVIEW_SIDE } from "./photos.js";

const config = { upload: true, access: "guests" } as const;

/** Give it a scope of its own, in which no body is parsed: clients call an image by any type, or by none. */
export function uploadRoutes(app: App, { uploads, worker }: Services): void {
  app.removeAllContentTypeParsers();
  app.addContentTypeParser("*", (_request, _body, done) => done(null));

  async function preHandler({ isOwner }: FastifyRequest): Promise<void> {
    if (!isOwner && (await worker.call("isFineTuned")))
      throw new HttpError(
        "UNAUTHORISED",
        "this server's model was trained on its owner's words, so it needs the token",
      );
  }

  app.post(
    "/api/tag",
    {
      ...{ config, preHandler },
      schema: {
        operationId: "tag",
        summary: "Tag an image, as `fewtags tag --json` does",
        querystring: TagQuery,
        response: replies({ 200: TaggedUpload }),
      },
    },
    (request, reply) =>
      uploads.take(request, reply, (bytes) => worker.call("tag", bytes, request.query, request.isOwner)),
  );

  app.post(
    "/api/explain",
    {
      ...{ config, preHandler },
      schema: {
        operationId: "explain",
        summary: "Tag an image, with the shortlist and a heat map for each word",
        querystring: ExplainQuery,
        response: replies({ 200: Explanation }),
      },
    },
    (request, reply) =>
      uploads.take(request, reply, (bytes) => worker.call("explain", bytes, request.query, request.isOwner)),
  );

  app.post(
    "/api/preview",
    {
      config,
      schema: {
        operationId: "previewUpload",
        summary: `Turn any image into a JPEG of ${PREVIEW_SIDE} pixels at most`,
        response: replies({ 200: JPEG }),
      },
    },
    async (request, reply) => {
      const jpeg = await uploads.take(request, reply, (bytes) => worker.call("renderJpeg", bytes, PREVIEW_SIDE));
      return reply.type("image/jpeg").send(jpeg as Uint8Array<ArrayBuffer>);
    },
  );
}
