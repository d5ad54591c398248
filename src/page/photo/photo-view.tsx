import { useLayoutEffect, useRef } from "preact/hooks";
import { api, imageOf } from "../api/calls.js";
import { preload } from "../api/pictures.js";
import { revision } from "../state/activity.js";
import { edited, editsSent } from "../state/edits.js";
import { useKeys } from "../state/keys.js";
import { useLoad } from "../state/load.js";
import { useStore } from "../state/store.js";
import { Button } from "../ui/button.js";
import { Waiting } from "../ui/empty.js";
import { fileName } from "../ui/format.js";
import { Failure } from "../ui/problem.js";
import type { Neighbours } from "./neighbours.js";
import { PhotoEditor } from "./photo-editor.js";

interface Props extends Neighbours {
  id: number;
  onOpen: (id: number) => void;
  /** With this, it covers the view that opened it. */
  onClose?: () => void;
}

/** One photo of a list, with its tags to correct. */
export function PhotoView({ id, previous, next, listed, place, onOpen, onClose }: Props) {
  const changes = `${useStore(revision)} ${useStore(edited)}`;
  const { value, error, retry } = useLoad((signal) => editsSent().then(() => api.photo(id, signal)), [id], changes);
  const photo = value ?? listed;
  const section = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    if (onClose || document.activeElement === document.body) section.current?.focus({ preventScroll: true });
  }, [onClose ? undefined : id]);
  useLayoutEffect(() => {
    if (next) preload(imageOf(next, "preview"));
  }, [next?.id]);
  const [toPrevious, toNext] = [previous, next].map((other) => other && (() => onOpen(other.id)));
  useKeys({ arrowleft: toPrevious, arrowright: toNext, escape: onClose });
  return (
    <section ref={section} class={onClose ? "photo-view cover" : "photo-view"} aria-label="Photo" tabIndex={-1}>
      <div class="toolbar">
        {onClose && <Button kind="quiet" icon="back" label="Back to the list" onClick={onClose} />}
        <h2 class="clipped grow" aria-live="polite">
          {photo && fileName(photo.path)}
        </h2>
        <span class="figure">{place}</span>
        <Button icon="left" label="Previous photo" disabled={!toPrevious} onClick={toPrevious} />
        <Button icon="right" label="Next photo" disabled={!toNext} onClick={toNext} />
      </div>
      {error && !value ? (
        <Failure title="This photo cannot be shown" error={error} retry={retry} />
      ) : photo ? (
        <PhotoEditor key={id} photo={photo} />
      ) : (
        <Waiting />
      )}
    </section>
  );
}
