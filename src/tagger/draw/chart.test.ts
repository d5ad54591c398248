import { expect, test } from "vitest";
import { inspectPicture } from "../../../test/support/pictures.js";
import { range } from "../../base/math/vectors.js";
import { drawChart, drawCharts } from "./chart.js";

const chartOf = (points, rest = {}) => ({
  title: "Loss",
  xLabel: "Epoch",
  yLabel: "",
  series: [{ name: "a", points }],
  ...rest,
});

/** The plot's pixels that have the first series' colour. */
async function inkOf(chart) {
  const { width, lightAt } = await inspectPicture(await drawChart(chart));
  const isInk = (x, y) => lightAt(x, y) === (0x72 + 0xb2) / 3;
  return range(width).flatMap((x) =>
    range(400)
      .filter((y) => isInk(x, y))
      .map((y) => ({ x, y })),
  );
}

test("a rising series rises, whatever the order of its points", async () => {
  const ink = await inkOf(
    chartOf([
      { x: 2, y: 9 },
      { x: 1, y: 3 },
    ]),
  );
  expect(ink.at(-1).x - ink[0].x).toBeGreaterThan(500);
  expect(ink[0].y - ink.at(-1).y).toBeGreaterThan(280);
});

test.each([[[1]], [[1, 2, 3]]])("a flat series at %j lies across the middle", async (xs) => {
  const ink = await inkOf(chartOf(xs.map((x) => ({ x, y: 0 }))));
  expect(ink.filter(({ y }) => Math.abs(y - 237) < 6).length).toBeGreaterThan(30);
});

test("intervals and the marker are drawn, and points with no place are not", async () => {
  const points = [
    { x: 1, y: 1 },
    { x: 4, y: 2 },
    { x: 8, y: 3 },
  ];
  const draw = (shown, rest = {}) => drawChart(chartOf(shown, { logX: true, ...rest }));
  const plain = await draw(points);
  expect(plain.equals(await draw([...points, { x: 0, y: 9 }, { x: 2, y: NaN }]))).toBe(true);
  expect(plain.equals(await draw(points.with(1, { x: 4, y: 2, low: 1.5, high: 2.5 })))).toBe(false);
  expect(plain.equals(await draw(points, { marker: { x: 4, label: "" } }))).toBe(false);
});

test("charts stand side by side, with any text and even with no points", async () => {
  const charts = ["</svg><b>fish & chips", "自転車 a\u0000b", "long ".repeat(5000)].map((text) =>
    chartOf([], {
      title: text,
      xLabel: text,
      yLabel: text,
      marker: { x: 1, label: text },
      series: [{ name: text, points: [] }],
    }),
  );
  expect(await inspectPicture(await drawCharts(charts))).toMatchObject({ width: 3 * 720 });
});
