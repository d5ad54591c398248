import { useLayoutEffect, useRef } from "preact/hooks";
import { Failures } from "../library/folders.js";
import { Button } from "../ui/button.js";
import { Problem } from "../ui/problem.js";
import { JobBar } from "../ui/progress.js";
import type { Following } from "./use-job.js";

/** A job's progress, or why it did not finish. */
export function JobState({ following: { job, summary, isRunning, error, stop } }: { following: Following }) {
  return (
    <>
      {isRunning && summary && (
        <div class="joined">
          <JobBar job={summary} />
          <Button onClick={stop}>Stop</Button>
        </div>
      )}
      {!!error && <Problem error={error} />}
      {job?.state === "failed" && <Problem error={job.error?.message} />}
      {job?.state === "cancelled" && <Outcome>Stopped before it had finished.</Outcome>}
      {job && job.failures.length > 0 && (
        <details>
          <summary>Some files could not be read</summary>
          <Failures failures={job.failures} total={job.failures.length} />
        </details>
      )}
    </>
  );
}

/** What a job came to. It takes the focus, so that it is read out, and Tab goes on from it. */
export function Outcome({ isGood, children }: { isGood?: boolean; children: string }) {
  const note = useRef<HTMLParagraphElement>(null);
  useLayoutEffect(() => note.current?.focus(), [children]);
  return (
    <p ref={note} class={isGood ? "note outcome good" : "note outcome"} tabIndex={-1}>
      {children}
    </p>
  );
}
