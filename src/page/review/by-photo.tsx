import { useLayoutEffect } from "preact/hooks";
import type { Photo } from "../../server/schemas/index.js";
import { api } from "../api/calls.js";
import { usePages } from "../grid/use-pages.js";
import { useNeighbours } from "../photo/neighbours.js";
import { PhotoView } from "../photo/photo-view.js";
import { go, type Params } from "../state/route.js";
import { remembered, useStore } from "../state/store.js";
import { Waiting } from "../ui/empty.js";
import { Failure } from "../ui/problem.js";

const reached = remembered("review-place", "0");

/** Goes through the whole library, one photo at a time, from where this browser left off. */
export function ByPhoto({ params }: { params: Params }) {
  const pages = usePages<Photo>(async (offset, limit) => {
    const { total, photos } = await api.search({ offset, limit });
    return { total, items: photos };
  }, []);
  const cursor = Math.max(0, Math.min(Number(useStore(reached)) || 0, (pages.total ?? Infinity) - 1));
  const id = Number(params.photo) || undefined;
  const neighbours = useNeighbours(
    pages,
    (photo) => photo,
    id,
    cursor,
    (index) => reached.set(`${index}`),
  );
  const open = (photo: number) => go("review", { by: "photo", photo: `${photo}` }, { replace: true });
  const first = id ? undefined : pages.at(cursor)?.id;
  useLayoutEffect(() => pages.show(Math.max(0, cursor - 10), cursor + 10), [cursor]);
  useLayoutEffect(() => {
    if (first) open(first);
  }, [first]);
  if (id) return <PhotoView id={id} {...neighbours} onOpen={open} />;
  if (!pages.error) return <Waiting />;
  return <Failure title="The photos cannot be listed" error={pages.error} retry={() => pages.refresh()} />;
}
