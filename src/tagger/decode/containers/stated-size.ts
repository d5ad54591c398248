import { load } from "../formats/vips.js";
import type { Size } from "../picture.js";
import { withReader } from "../source.js";
import { bmpSizeOf, jxlSizeOf } from "./headers.js";
import { largestExtentOf } from "./iso-boxes.js";
import { signatureOf } from "./signature.js";

/** What a file's header says, in any format. It is undefined if that cannot be read, which decoding will explain. */
export function statedSize(source: Uint8Array): Promise<Size | undefined> {
  return withReader(source, async (read, size) => {
    const signature = await signatureOf(read);
    switch (signature.format) {
      case "video":
        return (await import("../formats/video-frames.js")).videoSizeOf(source, signature.container);
      case "raw":
        return (await import("../formats/raw.js")).rawSizeOf(source);
      case "avif":
      case "heic":
        return largestExtentOf(read, size);
      case "jxl":
        return jxlSizeOf(read, size);
      case "bmp":
        return bmpSizeOf(await read(0, 54));
      default:
        return load(
          { source, directory: "directory" in signature ? signature.directory : undefined },
          "none",
        ).metadata();
    }
  }).catch(() => undefined);
}
