import { linearAxis, logAxis } from "./axis.js";
import { Canvas, flow, INK, MUTED, RULE } from "./canvas.js";
import { rotateLeft } from "./compose.js";

export interface Point {
  x: number;
  y: number;
  /** The ends of an interval around y. */
  low?: number;
  high?: number;
}

interface Chart {
  title: string;
  xLabel: string;
  yLabel: string;
  logX?: boolean;
  series: readonly { name: string; points: readonly Point[] }[];
  /** A vertical line. */
  marker?: { x: number; label: string };
}

const WIDTH = 720;
const MARGIN = 24;
const [PLOT_TOP, PLOT_BOTTOM] = [72, 402];
const LEGEND_TOP = PLOT_BOTTOM + 76;
const LEGEND_LINE = 24;
const KEY_WIDTH = 36;
/** Series with more points than this are drawn as bare lines. */
const MAX_SYMBOLS = 40;
/** Okabe and Ito's, which colour-blind readers can tell apart. */
const COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#333333"];
/** Paths from a point: a circle, a square, a triangle and a diamond. */
const SYMBOLS = [
  "m-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0",
  "m-4-4h8v8h-8z",
  "m0-6l5.5 10h-11z",
  "m0-5.5l5.5 5.5l-5.5 5.5l-5.5-5.5z",
];

/** A line chart, as a PNG. Points that have no place on the axes, such as NaN, are left out. */
export function drawChart(chart: Chart): Promise<Buffer> {
  return drawCharts([chart]);
}

/** Side by side. */
export async function drawCharts(charts: readonly Chart[]): Promise<Buffer> {
  const canvas = new Canvas();
  let height = LEGEND_TOP;
  for (const [index, chart] of charts.entries()) {
    const { left, right } = await drawPlot(canvas, chart, index * WIDTH);
    height = Math.max(height, await drawLegend(canvas, chart, left, right));
  }
  return canvas.toPng(WIDTH * Math.max(1, charts.length), height);
}

/** Returns the sides of the plotted area. */
async function drawPlot(canvas: Canvas, chart: Chart, origin: number) {
  const hasPlace = (x: number) => Number.isFinite(x) && (!chart.logX || x > 0);
  const series = chart.series.map(({ points }) =>
    points.filter(({ x, y }) => hasPlace(x) && Number.isFinite(y)).sort((a, b) => a.x - b.x),
  );
  const markers = chart.marker && hasPlace(chart.marker.x) ? [chart.marker] : [];
  const xs = [...series.flat(), ...markers].map(({ x }) => x);
  const xAxis = chart.logX ? logAxis(xs) : linearAxis(xs, true);
  const yAxis = linearAxis(series.flat().flatMap((point) => [point.y, ...intervalOf(point)]));
  const yTicks = await Promise.all(yAxis.ticks.map(({ label }) => canvas.text(label, 13, MUTED, 120)));
  const left = origin + MARGIN + 34 + Math.max(...yTicks.map(({ width }) => width));
  const right = origin + WIDTH - MARGIN;
  const xOf = (x: number) => left + xAxis.shareOf(x) * (right - left);
  const yOf = (y: number) => PLOT_BOTTOM - yAxis.shareOf(y) * (PLOT_BOTTOM - PLOT_TOP);
  const snapToPixel = (position: number) => Math.floor(position) + 0.5;

  canvas.place(await canvas.text(chart.title, 18, INK, right - left), left, 30);
  canvas.place(await canvas.text(chart.xLabel, 14, INK, right - left), (left + right) / 2, PLOT_BOTTOM + 44, 0.5);
  const yLabel = await rotateLeft(await canvas.text(chart.yLabel, 14, INK, PLOT_BOTTOM - PLOT_TOP));
  canvas.place(yLabel, origin + MARGIN, (PLOT_TOP + PLOT_BOTTOM) / 2);
  for (const [i, { value }] of yAxis.ticks.entries()) {
    canvas.stroke(`M${left} ${snapToPixel(yOf(value))}H${right}`, RULE, 1);
    canvas.place(yTicks[i], left - 6, yOf(value), 1);
  }
  canvas.stroke(`M${left} ${snapToPixel(PLOT_BOTTOM)}H${right}`, MUTED, 1);
  for (const { value, label } of xAxis.ticks) {
    canvas.stroke(`M${snapToPixel(xOf(value))} ${PLOT_BOTTOM}v6`, MUTED, 1);
    canvas.place(await canvas.text(label, 13, MUTED, 90), xOf(value) + 2, PLOT_BOTTOM + 19, 0.5);
  }
  for (const { x, label } of markers) {
    canvas.stroke(`M${snapToPixel(xOf(x))} ${PLOT_TOP}V${PLOT_BOTTOM}`, MUTED, 1, "5 4");
    const text = await canvas.text(label, 13, MUTED, right - left);
    canvas.place(text, Math.max(left, Math.min(xOf(x) - text.width / 2, right - text.width)), PLOT_TOP - 11);
  }
  for (const [index, points] of series.entries()) {
    for (const point of points) {
      const [low, high] = intervalOf(point).map(yOf);
      if (low === high) continue;
      const x = xOf(point.x);
      canvas.stroke(`M${x - 4} ${low}h8m-4 0V${high}m-4 0h8`, COLOURS[index % COLOURS.length], 1.25);
    }
    const places = points.map(({ x, y }) => `${xOf(x)} ${yOf(y)}`);
    drawSeries(canvas, index, places, places.length > MAX_SYMBOLS ? [] : places);
  }
  return { left, right };
}

/** Returns the height that the chart needs. */
async function drawLegend(canvas: Canvas, { series }: Chart, left: number, right: number): Promise<number> {
  const names = await Promise.all(series.map(({ name }) => canvas.text(name, 13, INK, right - left - KEY_WIDTH)));
  const widths = names.map(({ width }) => KEY_WIDTH + width);
  const { places, lines } = flow(widths, right - left, 20);
  for (const [index, place] of places.entries()) {
    const [x, y] = [left + place.x, LEGEND_TOP + place.line * LEGEND_LINE];
    drawSeries(canvas, index, [`${x} ${y}`, `${x + 28} ${y}`], [`${x + 14} ${y}`]);
    canvas.place(names[index], x + KEY_WIDTH, y);
  }
  return LEGEND_TOP + lines * LEGEND_LINE;
}

function drawSeries(canvas: Canvas, index: number, line: string[], symbols: string[]): void {
  const [colour, symbol] = [COLOURS[index % COLOURS.length], SYMBOLS[index % SYMBOLS.length]];
  if (line.length > 1) canvas.stroke(`M${line.join("L")}`, colour, 2.25);
  for (const place of symbols) canvas.shape("path", { d: `M${place}${symbol}`, fill: colour, stroke: "#ffffff" });
}

function intervalOf({ y, low = y, high = y }: Point): number[] {
  return [low, high].map((end) => (Number.isFinite(end) ? end : y));
}
