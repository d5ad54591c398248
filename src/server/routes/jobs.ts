import { FewtagsError } from "../../base/errors.js";
import { sharedProgress } from "../../library/context/progress.js";
import { replies } from "../openapi.js";
import { ById } from "../schemas/common.js";
import { Job, JobRequest, Jobs, Runs } from "../schemas/jobs.js";
import type { App, Services } from "../services.js";

export function jobRoutes(app: App, { catalogue, jobs, worker, revision, download }: Services): void {
  app.get(
    "/api/jobs",
    { schema: { operationId: "jobs", summary: "See what is going on", response: replies({ 200: Jobs }) } },
    async () => ({
      jobs: jobs.list(),
      elsewhere: jobs.isBusyElsewhere ? { progress: sharedProgress(catalogue) ?? null } : null,
      download: download(),
      revision: revision(),
    }),
  );

  app.post(
    "/api/jobs",
    {
      schema: {
        operationId: "startJob",
        summary: "Index, learn, write or undo, over the whole catalogue",
        body: JobRequest,
        response: replies({ 202: Job }),
      },
    },
    async ({ body }, reply) => {
      if (catalogue.sources.list().length === 0)
        throw new FewtagsError("INVALID_OPTION", "the catalogue has no folders yet; run: fewtags serve FOLDER");
      const job = await jobs.add(body);
      return reply.code(202).header("location", `/api/jobs/${job.id}`).send(job);
    },
  );

  const one = { params: ById, response: replies({ 200: Job }) };
  app.get("/api/jobs/:id", { schema: { operationId: "job", summary: "Follow a job", ...one } }, async ({ params }) =>
    jobs.get(params.id),
  );
  app.post(
    "/api/jobs/:id/cancel",
    { schema: { operationId: "cancelJob", summary: "Stop a job, which keeps what it has done", ...one } },
    async ({ params }) => jobs.cancel(params.id),
  );

  app.get(
    "/api/runs",
    { schema: { operationId: "runs", summary: "List the writes, oldest first", response: replies({ 200: Runs }) } },
    async () => ({ runs: await worker.call("runs") }),
  );
}
