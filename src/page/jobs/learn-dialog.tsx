import type { LearnReport, Status } from "../../server/schemas/index.js";
import { Store } from "../state/store.js";
import { Button } from "../ui/button.js";
import { Dialog } from "../ui/dialog.js";
import { counted, number, percent } from "../ui/format.js";
import { TableHead } from "../ui/table-head.js";
import { JobState, Outcome } from "./job-state.js";
import { type Started, useJob } from "./use-job.js";

const REASONS: Record<string, string | undefined> = {
  "too-few": "Too few photos (it takes 5 examples, or 3 rejections)",
  "not-visible": "Held-out photos do not show that these can be seen",
  "no-gain": "No better for learning",
  date: "Dates",
  blocked: "Blocked, or only headings",
  invalid: "Cannot be tags",
  "too-many-words": "Beyond the 500 commonest",
};
const MAX_NAMED = 20;

const started = new Store<Started | undefined>(undefined);

export function LearnDialog({ corrections, onClose }: { corrections: Status["corrections"]; onClose: () => void }) {
  const following = useJob(started);
  const { job, isRunning, start, leave } = following;
  const report = job?.type === "learn" && job.state === "done" ? job.report : null;
  const close = () => {
    leave();
    onClose();
  };
  return (
    <Dialog title="Learn from your library" kind={report?.words.length ? "wide" : undefined} onClose={close}>
      {report ? (
        <Gain report={report} />
      ) : (
        <p class="muted">
          It learns from the keywords in your photos, and from the {counted(corrections.accepted, "tag")} that you have
          accepted and the {number(corrections.rejected)} that you have rejected. The library is retagged only if that
          does better on photos that were held out. No file is changed.
        </p>
      )}
      <JobState following={following} />
      <div class="row end">
        <Button onClick={close}>{isRunning ? "Go on in the background" : report ? "Done" : "Cancel"}</Button>
        {!report && (
          <Button kind="primary" disabled={isRunning} onClick={() => start({ type: "learn" })}>
            Start learning
          </Button>
        )}
      </div>
    </Dialog>
  );
}

function Gain({ report: { improved, pictures, mistakes, words, leftOut, forgotten } }: { report: LearnReport }) {
  const groups = new Map<string, Set<string>>(forgotten.length > 0 ? [["Forgotten", new Set(forgotten)]] : []);
  for (const { word, reason } of leftOut) {
    const title = REASONS[reason] ?? "Left out";
    groups.set(title, (groups.get(title) ?? new Set<string>()).add(word));
  }
  return (
    <>
      <Outcome isGood={improved}>
        {improved
          ? `Mistakes on held-out photos: ${mistakes.before.toFixed(1)} before, ${mistakes.after.toFixed(1)} after. The library has been retagged.`
          : "Nothing does better on held-out photos, so the library is tagged as before."}
      </Outcome>
      <p class="muted">
        {counted(pictures.total, "different photo")}, {number(pictures.keyworded)} with keywords of yours.
      </p>
      {words.length > 0 && (
        <table aria-label="What was learned, on held-out photos">
          <TableHead titles={["Word", "Examples found", "Rejected, yet given", "Average precision"]} />
          <tbody>
            {words.map(({ word, effect, examples, rejections, before, after }) => {
              const change = (of: (measures: NonNullable<typeof before>) => string | number, total?: number) =>
                before && after && total !== 0 ? `${of(before)} → ${of(after)}${total ? ` of ${total}` : ""}` : "–";
              return (
                <tr key={`${effect} ${word}`}>
                  <th scope="row">{word}</th>
                  <td>{change(({ found }) => found, examples)}</td>
                  <td>{change(({ repeated }) => repeated, rejections)}</td>
                  <td>{examples > 0 ? change(({ averagePrecision }) => percent(averagePrecision ?? 0)) : "–"}</td>
                </tr>
              );
            })}
          </tbody>
        </table>
      )}
      {[...groups].map(([title, names]) => (
        <div key={title}>
          <h3>{title}</h3>
          <p class="muted">
            {[...names].slice(0, MAX_NAMED).join(", ")}
            {names.size > MAX_NAMED && ` and ${number(names.size - MAX_NAMED)} more`}
          </p>
        </div>
      ))}
    </>
  );
}
