import { HttpError } from "../errors.js";
import { NOTHING, replies } from "../openapi.js";
import { NextPair, PairRequest, StudyQuery, StudyReport, Vote } from "../schemas/study.js";
import type { App, Services } from "../services.js";

export function studyRoutes(app: App, { worker }: Services): void {
  app.post(
    "/api/study/pairs",
    {
      schema: {
        operationId: "nextPair",
        summary: "Get a voter's next two lists, blind",
        body: PairRequest,
        response: replies({ 200: NextPair }),
      },
    },
    ({ body }) => worker.call("nextPair", body),
  );

  app.post(
    "/api/study/votes",
    {
      schema: {
        operationId: "vote",
        summary: "Record a vote, or change one",
        body: Vote,
        response: replies({ 204: NOTHING }),
      },
    },
    async ({ body }, reply) => {
      if (!(await worker.call("vote", body))) throw new HttpError("NOT_FOUND", `there is no pair ${body.pair}`);
      return reply.code(204).send(undefined);
    },
  );

  app.get(
    "/api/study/report",
    {
      schema: {
        operationId: "studyReport",
        summary: "Report the majority's choice, and how well each F1 agrees with it",
        querystring: StudyQuery,
        response: replies({ 200: StudyReport }),
      },
    },
    ({ query }) => worker.call("studyReport", query),
  );
}
