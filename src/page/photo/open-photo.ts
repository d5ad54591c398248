import type { RefObject } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { go, type Params, type View } from "../state/route.js";

/** The photo that the address opens over a grid. When it closes, the grid has the focus again. */
export function useOpenPhoto(view: View, params: Params, grid: RefObject<HTMLElement | null>) {
  const id = Number(params.photo) || undefined;
  const wasOpen = useRef(false);
  useLayoutEffect(() => {
    if (wasOpen.current && !id) (grid.current ?? document.querySelector("main"))?.focus();
    wasOpen.current = !!id;
  }, [id]);
  return {
    id,
    open: (photo: number) => go(view, { ...params, photo: `${photo}` }, { replace: !!id }),
    close: () => go(view, { ...params, photo: undefined }, { replace: true }),
  };
}
