import { useState } from "preact/hooks";
import type { JobRequest, Status } from "../../server/schemas/index.js";
import { Store } from "../state/store.js";
import { Button } from "../ui/button.js";
import { Check } from "../ui/check.js";
import { Dialog } from "../ui/dialog.js";
import { changesAnything, Difference, summaryOf } from "./difference.js";
import { JobState, Outcome } from "./job-state.js";
import { type Started, useJob } from "./use-job.js";
import { EarlierWrites, WriteForm } from "./write-form.js";

const started = new Store<Started | undefined>(undefined);

/** Every write, and every undoing of one, is a dry run first, and is done only once its difference has been shown. */
export function WriteDialog({ status: { sources, writing }, onClose }: { status: Status; onClose: () => void }) {
  const following = useJob(started);
  const { request, job, isRunning, start, forget, leave } = following;
  const [isSaved, setSaved] = useState(false);
  const close = () => {
    leave();
    onClose();
  };
  const preview = (asked: JobRequest & { type: "write" | "undo" }) => start({ ...asked, dryRun: true });
  const undoRun = (run: string) => preview({ type: "undo", run });

  if ((request?.type !== "write" && request?.type !== "undo") || (job?.type !== "write" && job?.type !== "undo")) {
    return (
      <Dialog title="Write keywords" kind="wide" onClose={close}>
        {sources.some(({ kind }) => kind === "folder") && <WriteForm writing={writing} onPreview={preview} />}
        {sources
          .filter(({ kind }) => kind === "immich")
          .map(({ location }) => (
            <div key={location} class="note">
              <p>
                To send the tags of the photos in Immich, run <code>fewtags immich --url {location}</code> in a
                terminal.
              </p>
            </div>
          ))}
        <JobState following={following} />
        <EarlierWrites onUndo={undoRun} />
      </Dialog>
    );
  }
  const report = job.state === "done" ? job.report : null;
  const canConfirm = job.dryRun && !!report && changesAnything(report);
  const mustSave = canConfirm && request.type === "write" && request.for === "lightroom";
  const run = job.type === "write" && !job.dryRun && job.report?.run;
  return (
    <Dialog title={job.type === "undo" ? "Take keywords out" : "Write keywords"} kind="wide" onClose={close}>
      <JobState following={following} />
      {report && <Outcome isGood={!job.dryRun && report.failed === 0}>{summaryOf(report, job.dryRun)}</Outcome>}
      {report && <Difference files={job.files} report={report} />}
      {mustSave && (
        <div class="note stack">
          <p>
            Lightroom sees new keywords only through Metadata › Read Metadata from Files, which discards the edits that
            it has not saved to files. So save them first, then write, then read.
          </p>
          <Check checked={isSaved} onChange={setSaved}>
            In Lightroom, I have just chosen Metadata › Save Metadata to Files
          </Check>
        </div>
      )}
      <div class="row end">
        {run && <Button onClick={() => undoRun(run)}>Undo this write…</Button>}
        {!isRunning && !run && <Button onClick={forget}>Back</Button>}
        {canConfirm ? (
          <Button kind="primary" disabled={mustSave && !isSaved} onClick={() => start({ ...request, dryRun: false })}>
            {job.type === "undo" ? "Take them out" : "Write these changes"}
          </Button>
        ) : (
          <Button onClick={close}>{!isRunning ? "Done" : job.dryRun ? "Cancel" : "Go on in the background"}</Button>
        )}
      </div>
    </Dialog>
  );
}
