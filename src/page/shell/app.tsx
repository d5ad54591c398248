import { useEffect, useErrorBoundary, useLayoutEffect, useRef } from "preact/hooks";
import type { Status } from "../../server/schemas/index.js";
import { api } from "../api/calls.js";
import { connection } from "../api/request.js";
import { CompareView } from "../compare/compare-view.js";
import { Folders } from "../library/folders.js";
import { LibraryView } from "../library/library-view.js";
import { ReviewView } from "../review/review-view.js";
import { activity, isBusy, revision } from "../state/activity.js";
import { useLoad } from "../state/load.js";
import { go, linkTo, type Params, route, type View } from "../state/route.js";
import { useStore } from "../state/store.js";
import { useDropAndPaste } from "../try/chosen-photo.js";
import { TryView } from "../try/try-view.js";
import { Empty, Waiting } from "../ui/empty.js";
import { Failure } from "../ui/problem.js";
import { ActivityStrip } from "./activity-strip.js";
import { Header, TITLES } from "./header.js";
import { SignIn } from "./sign-in.js";
import { Toast } from "./toast.js";

export function App() {
  const { view, params } = useStore(route);
  const isLocked = useStore(connection) === "locked";
  const status = useLoad(api.status, [], useStore(revision));
  const isDragging = useDropAndPaste();
  const main = useRef<HTMLElement>(null);

  useEffect(() => {
    if (view || !status.value) return;
    const hasLibrary = status.value.sources.length > 0 || isBusy(activity.value);
    go(hasLibrary ? "library" : "try", {}, { replace: true });
  }, [view, params, status.value]);
  useLayoutEffect(() => {
    document.title = view ? `${TITLES[view]} · fewtags` : "fewtags";
    if (!main.current?.contains(document.activeElement) && status.value) main.current?.focus();
  }, [view]);

  return (
    <div class={isDragging ? "app dragging" : "app"}>
      <Header view={view} onSkip={() => main.current?.focus()} />
      <main ref={main} tabIndex={-1}>
        {!isLocked && <ActivityStrip />}
        {isLocked ? (
          <SignIn />
        ) : status.value && view ? (
          <Shown key={view} view={view} params={params} status={status.value} />
        ) : status.error ? (
          <Failure title="The library cannot be opened" error={status.error} retry={status.retry} />
        ) : (
          <Waiting />
        )}
        <Toast />
      </main>
    </div>
  );
}

function Shown({ view, params, status }: { view: View; params: Params; status: Status }) {
  const [error, retry] = useErrorBoundary();
  if (error) return <Failure title="This view has failed" error={error} retry={retry} />;
  if (view === "try") return <TryView limits={status.limits} />;
  if (status.photos === status.failed) return <NoPhotos title={TITLES[view]} status={status} />;
  if (view === "library") return <LibraryView params={params} status={status} />;
  return view === "review" ? <ReviewView params={params} status={status} /> : <CompareView params={params} />;
}

function NoPhotos({ title, status }: { title: string; status: Status }) {
  const isIndexing = isBusy(useStore(activity));
  return (
    <Empty icon="folder" title={isIndexing ? "Your photos are on their way" : "No photos yet"}>
      <h1 class="unseen">{title}</h1>
      {isIndexing ? (
        <p>They will appear here as they are tagged.</p>
      ) : (
        <p>
          Run <code>fewtags index ~/Pictures</code> in a terminal, and they will appear here as they are tagged. Your
          files are only read.
        </p>
      )}
      <a class="button" href={linkTo("try")}>
        Try a single photo
      </a>
      {status.sources.length > 0 && !isIndexing && <Folders status={status} />}
    </Empty>
  );
}
