import { useMemo, useRef } from "preact/hooks";
import type { Status } from "../../server/schemas/index.js";
import { useStore } from "../state/store.js";
import { Button } from "../ui/button.js";
import { Empty } from "../ui/empty.js";
import { megabytes } from "../ui/format.js";
import { chosenPhoto, tryPhoto } from "./chosen-photo.js";
import { TriedPhoto } from "./tried-photo.js";

export function TryView({ limits }: { limits: Status["limits"] }) {
  const file = useStore(chosenPhoto);
  const key = useMemo(() => ({}), [file]);
  const input = useRef<HTMLInputElement>(null);
  const choose = () => input.current?.click();
  return (
    <>
      <h1 class="unseen">Try</h1>
      {/* No `accept`: it would hide the RAW and HEIC files that the server reads and the browser does not know. */}
      <input
        ref={input}
        type="file"
        hidden
        onChange={({ currentTarget }) => {
          if (currentTarget.files?.[0]) tryPhoto(currentTarget.files[0]);
          currentTarget.value = "";
        }}
      />
      {file ? (
        <TriedPhoto key={key} file={file} mostBytes={limits.uploadBytes} onChoose={choose} />
      ) : (
        <div class="drop-zone">
          <Empty icon="upload" title="Drop or paste a photo">
            <p>See its tags and where they are, then look for any word in it.</p>
            <Button kind="primary" icon="photo" onClick={choose}>
              Choose a photo
            </Button>
            <p class="figure">
              JPEG, PNG, HEIC, RAW and more, up to {megabytes(limits.uploadBytes)}. It goes only to your own server, and
              is not added to the library.
            </p>
          </Empty>
        </div>
      )}
    </>
  );
}
