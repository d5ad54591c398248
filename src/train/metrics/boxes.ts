import type { Box } from "../../base/records.js";

export const WHOLE_PHOTO: Box = [0, 0, 1, 1];

export function intersectionOverUnion(a: Box, b: Box): number {
  const overlap = (axis: number) =>
    Math.max(0, Math.min(a[axis] + a[axis + 2], b[axis] + b[axis + 2]) - Math.max(a[axis], b[axis]));
  const shared = overlap(0) * overlap(1);
  return shared / (a[2] * a[3] + b[2] * b[3] - shared) || 0;
}

/** CorLoc's test: IoU of at least a half with one true box. A null box is the whole photo. */
export function isLocated(box: Box | null, truth: readonly Box[]): boolean {
  return truth.some((each) => intersectionOverUnion(box ?? WHOLE_PHOTO, each) >= 0.5);
}

export function pointsAt([x, y]: readonly [number, number], truth: readonly Box[]): boolean {
  return truth.some(([left, top, width, height]) => x >= left && x <= left + width && y >= top && y <= top + height);
}
