import { BMP_HEADER_BYTES, bmpSizeOf } from "./containers/bmp.js";
import { heifSizeOf } from "./containers/heif.js";
import { jxlSizeOf } from "./containers/jxl.js";
import { withReader } from "./containers/reader.js";
import { signatureOf } from "./containers/signature.js";
import { load } from "./formats/vips.js";
import type { Size } from "./picture.js";

/** What a file's header says, in any format. It is undefined if that cannot be read, which decoding will explain. */
export function statedSize(source: Uint8Array): Promise<Size | undefined> {
  return withReader(source, async (file) => {
    const signature = await signatureOf(file);
    switch (signature.format) {
      case "video":
        return (await import("./formats/video-frames.js")).videoSizeOf(source, signature.container);
      case "raw":
        return (await import("./formats/raw.js")).rawSizeOf(source);
      case "avif":
      case "heic":
        return heifSizeOf(file);
      case "jxl":
        return jxlSizeOf(file);
      case "bmp":
        return bmpSizeOf(await file.read(0, BMP_HEADER_BYTES));
      default:
        return load(
          { source, directory: "directory" in signature ? signature.directory : undefined },
          "none",
        ).metadata();
    }
  }).catch(() => undefined);
}
