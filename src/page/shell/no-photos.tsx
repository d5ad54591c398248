import type { Status } from "../../server/schemas/index.js";
import { Folders } from "../library/folders.js";
import { activity, isBusy } from "../state/activity.js";
import { linkTo } from "../state/route.js";
import { useStore } from "../state/store.js";
import { Empty } from "../ui/empty.js";

export function NoPhotos({ title, status }: { title: string; status: Status }) {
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
