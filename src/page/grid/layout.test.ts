import fc from "fast-check";
import { expect, test } from "vitest";
import { Layout, MAX_HEIGHT } from "./layout.js";

const between = (min, max) => fc.integer({ min, max });
const frames = fc.record({
  count: fc.oneof(between(1, 50), between(50, 2_000_000)),
  width: between(280, 3840),
  height: between(450, 2160),
  least: between(100, 180),
  caption: between(0, 50),
  gap: between(2, 16),
});

test("any tile can be scrolled wholly into view, among few others, in an element that browsers allow", () => {
  const share = fc.double({ min: 0, max: 1, noNaN: true });
  const property = fc.property(frames, share, share, (frame, which, from) => {
    const layout = new Layout(frame);
    const index = Math.round(which * (frame.count - 1));
    const furthest = Math.max(0, layout.scrollHeight - frame.height);
    const scrollTop = layout.reveal(index, from * furthest);
    const { left, top } = layout.placeOf(index);
    const onScreen = top - layout.shiftAt(scrollTop) - scrollTop;
    const { start, end } = layout.rangeAt(scrollTop);
    expect(layout.scrollHeight).toBeLessThanOrEqual(MAX_HEIGHT);
    expect(scrollTop).toBeLessThanOrEqual(furthest + 1e-6);
    expect(onScreen).toBeGreaterThanOrEqual(0);
    expect(onScreen + layout.side + frame.caption).toBeLessThanOrEqual(frame.height);
    expect(left + layout.side).toBeLessThanOrEqual(frame.width);
    expect(start <= index && index < end).toBe(true);
    expect(end - start).toBeLessThanOrEqual((frame.width / frame.least) * (frame.height / frame.least + 6));
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("keys move by a tile, a row or a screen, and stop at the ends", () => {
  const layout = new Layout({ count: 100, width: 450, height: 350, least: 100, caption: 0, gap: 10 });
  const keys = ["ArrowLeft", "ArrowDown", "PageDown", "PageUp", "End", "x"];
  expect(keys.map((key) => layout.move(5, key))).toEqual([4, 9, 17, 0, 99, undefined]);
});
