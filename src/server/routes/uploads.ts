import type { FastifyRequest } from "fastify";
import { HttpError } from "../errors.js";
import { JPEG, operation } from "../openapi.js";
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
      config,
      preHandler,
      ...operation(
        "tag",
        "Tag an image, as `fewtags tag --json` does",
        { 200: TaggedUpload },
        { querystring: TagQuery },
      ),
    },
    (request, reply) =>
      uploads.take(request, reply, (bytes) => worker.call("tag", bytes, request.query, request.isOwner)),
  );

  app.post(
    "/api/explain",
    {
      config,
      preHandler,
      ...operation(
        "explain",
        "Tag an image, with the shortlist and a heat map for each word",
        { 200: Explanation },
        { querystring: ExplainQuery },
      ),
    },
    (request, reply) =>
      uploads.take(request, reply, (bytes) => worker.call("explain", bytes, request.query, request.isOwner)),
  );

  app.post(
    "/api/preview",
    {
      config,
      ...operation("previewUpload", `Turn any image into a JPEG of ${PREVIEW_SIDE} pixels at most`, { 200: JPEG }),
    },
    async (request, reply) => {
      const jpeg = await uploads.take(request, reply, (bytes) => worker.call("renderJpeg", bytes, PREVIEW_SIDE));
      return reply.type("image/jpeg").send(jpeg as Uint8Array<ArrayBuffer>);
    },
  );
}
