import type { JobSummary, Jobs } from "../../server/schemas/index.js";
import { api } from "../api/calls.js";
import { ApiError, connection } from "../api/request.js";
import { Store } from "./store.js";

const POLL_MS = 1000;
const TIMEOUT_MS = 30_000;
/** While a job runs, the catalogue changes all the time, and each change makes the views search again. */
const BUSY_REFRESH_MS = 4000;

export const activity = new Store<Jobs | undefined>(undefined);
/** Changes when what is shown may be out of date: the catalogue has changed, or the server is back. */
export const revision = new Store(0);

export const isActive = ({ state }: JobSummary) => state === "waiting" || state === "running";
export const isBusy = (jobs?: Jobs) => !!jobs && (!!jobs.elsewhere || jobs.jobs.some(isActive));

let seen = { revision: "", at: 0 };

export async function poll(): Promise<void> {
  try {
    const jobs = await api.jobs(AbortSignal.timeout(TIMEOUT_MS));
    const isDue = jobs.revision !== seen.revision && (!isBusy(jobs) || Date.now() - seen.at > BUSY_REFRESH_MS);
    if (isDue || connection.value !== "open") {
      seen = { revision: jobs.revision, at: Date.now() };
      revision.set(revision.value + 1);
    }
    if (JSON.stringify(jobs) !== JSON.stringify(activity.value)) activity.set(jobs);
    connection.set("open");
  } catch (error) {
    if (!(error instanceof ApiError && error.status === 401)) connection.set("gone");
  }
}

export async function keepPolling(): Promise<never> {
  await poll();
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    if (!document.hidden && connection.value !== "locked") await poll();
  }
}
