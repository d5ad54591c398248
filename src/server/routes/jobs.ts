import { FewtagsError } from "../../base/errors.js";
import { sharedProgress } from "../../library/context/progress.js";
import { operation } from "../openapi.js";
import { ById } from "../schemas/common.js";
import { Job, JobRequest, Jobs, Runs } from "../schemas/jobs.js";
import type { App, Services } from "../services.js";

export function jobRoutes(app: App, { catalogue, jobs, worker, revision, download }: Services): void {
  app.get("/api/jobs", operation("jobs", "See what is going on", { 200: Jobs }), async () => ({
    jobs: jobs.list(),
    elsewhere: jobs.isBusyElsewhere ? { progress: sharedProgress(catalogue) ?? null } : null,
    download: download(),
    revision: revision(),
  }));

  app.post(
    "/api/jobs",
    operation("startJob", "Index, learn, write or undo, over the whole catalogue", { 202: Job }, { body: JobRequest }),
    async ({ body }, reply) => {
      if (catalogue.sources.list().length === 0)
        throw new FewtagsError("INVALID_OPTION", "the catalogue has no folders yet; run: fewtags serve FOLDER");
      const job = await jobs.add(body);
      return reply.code(202).header("location", `/api/jobs/${job.id}`).send(job);
    },
  );

  app.get("/api/jobs/:id", operation("job", "Follow a job", { 200: Job }, { params: ById }), async ({ params }) =>
    jobs.get(params.id),
  );
  app.post(
    "/api/jobs/:id/cancel",
    operation("cancelJob", "Stop a job, which keeps what it has done", { 200: Job }, { params: ById }),
    async ({ params }) => jobs.cancel(params.id),
  );

  app.get("/api/runs", operation("runs", "List the writes, oldest first", { 200: Runs }), async () => ({
    runs: await worker.call("runs"),
  }));
}
