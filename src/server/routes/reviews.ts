import { z } from "zod";
import { HttpError } from "../errors.js";
import { replies } from "../openapi.js";
import { KEPT_REVIEWS, QueuePage, QueueQuery, ReviewReply, ReviewRequest, UndoneReview } from "../schemas/reviews.js";
import type { App, Services } from "../services.js";

export function reviewRoutes(app: App, { worker }: Services): void {
  app.get(
    "/api/reviews/queue",
    {
      schema: {
        operationId: "reviewQueue",
        summary: "List one tag's photos, the least certain first",
        querystring: QueueQuery,
        response: replies({ 200: QueuePage }),
      },
    },
    ({ query }) => worker.call("queue", query),
  );

  app.post(
    "/api/reviews",
    {
      schema: {
        operationId: "review",
        summary: "Correct some photos' tags, all or none",
        body: ReviewRequest,
        response: replies({ 200: ReviewReply }),
      },
    },
    ({ body }) => worker.call("review", body),
  );

  app.post(
    "/api/reviews/:id/undo",
    {
      schema: {
        operationId: "undoReview",
        summary: "Put back the verdicts that a review replaced",
        params: z.object({ id: z.string() }),
        response: replies({ 200: UndoneReview }),
      },
    },
    async ({ params }) => {
      const undone = await worker.call("undoReview", params.id);
      if (undone) return undone;
      const kept = `the last ${KEPT_REVIEWS} can be undone, once each, until the server stops`;
      throw new HttpError("NOT_FOUND", `there is no such review; ${kept}`);
    },
  );
}
