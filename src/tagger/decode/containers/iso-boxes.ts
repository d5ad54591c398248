import type { Reader, Span } from "./reader.js";

/** A box of the ISO base media format (ISO 14496-12), which HEIC, AVIF, JPEG XL, CR3 and MP4 are made of. */
export interface Box {
  type: string;
  /** Without the box's own header. */
  span: Span;
}

/** Bounds the work that a damaged file can ask of a decoder. A strict reader has bounds of its own. */
const MAX_BOXES = 256;

/** The boxes in a span. With a strict reader, they end at whatever is not one, such as a trailer. */
export async function* boxesIn(file: Reader, [start, end]: Span = [0, file.size]): AsyncGenerator<Box> {
  for (let at = start; at + 8 <= Math.min(end, file.size); ) {
    const head = await file.read(at, 16);
    // A length of 1 says that a longer one follows, and 0 that the box runs to the end.
    const short = file.uint(head, 0, 4);
    const [headBytes, stated] = short === 1 ? [16, file.uint(head, 8, 8)] : [8, short];
    if (file.isStrict && short !== 0 && stated < headBytes) return;
    const next = stated === 0 ? end : at + stated;
    yield { type: head.toString("latin1", 4, 8), span: [at + headBytes, Math.min(end, next)] };
    at = next;
  }
}

export async function listBoxes(file: Reader, span?: Span, maxBoxes = MAX_BOXES): Promise<Box[]> {
  const boxes: Box[] = [];
  for await (const box of boxesIn(file, span)) if (boxes.push(box) === maxBoxes && !file.isStrict) break;
  return boxes;
}
