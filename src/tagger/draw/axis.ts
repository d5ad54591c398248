import { range } from "../../base/math/vectors.js";

interface Axis {
  ticks: { value: number; label: string }[];
  /** How far along the axis a value lies, from 0 to 1. */
  shareOf(value: number): number;
}

const MAX_TICKS = 8;
/** Of the span, left free at each end. */
const MARGIN = 0.04;

/** Ticks at 1, 2 or 5 times a power of ten. With `wholeSteps`, whole values get only whole ticks. */
export function linearAxis(values: readonly number[], wholeSteps = false): Axis {
  let [low, high] = extent(values, 0);
  const isWhole = wholeSteps && values.every(Number.isInteger);
  if (high - low <= 1e-9 * Math.abs(high)) {
    const reach = isWhole ? 1 : Math.abs(high) / 10 || 1;
    [low, high] = [low - reach, high + reach];
  }
  [low, high] = widen(low, high);
  const minStep = Math.max((high - low) / MAX_TICKS, Number(isWhole));
  const power = 10 ** Math.floor(Math.log10(minStep));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= minStep) ?? 10);
  const decimals = Math.min(20, Math.max(0, Math.ceil(-Math.log10(step) - 1e-9)));
  const first = Math.ceil(low / step);
  const ticks = range(Math.floor(high / step) - first + 1).map((i) => (first + i) * step);
  return {
    ticks: ticks.map((value) => ({ value, label: value.toFixed(decimals) })),
    shareOf: (value) => (value - low) / (high - low),
  };
}

/** For positive values. The ticks are the values themselves if they are few and apart, or else round numbers. */
export function logAxis(values: readonly number[]): Axis {
  const [minLog, maxLog] = extent(values, 1).map(Math.log10);
  const [low, high] = maxLog - minLog > 1e-9 ? widen(minLog, maxLog) : [minLog - 0.5, maxLog + 0.5];
  const shareOf = (value: number) => (Math.log10(value) - low) / (high - low);
  const own = [...new Set(values)].sort((a, b) => a - b);
  const isSparse = own.every((value, i) => i === 0 || shareOf(value) - shareOf(own[i - 1]) > 0.08);
  const powers = range(Math.ceil(high - low) + 1).map((i) => 10 ** (Math.floor(low) + i));
  const round = powers
    .filter((_, i) => i % Math.ceil(powers.length / MAX_TICKS) === 0)
    .flatMap((power) => (high - low > 3 ? [power] : [power, 2 * power, 5 * power]))
    .filter((value) => shareOf(value) >= 0 && shareOf(value) <= 1);
  const ticks = isSparse ? own : round.length > 1 ? round : [10 ** minLog, 10 ** maxLog];
  return { ticks: ticks.map((value) => ({ value, label: String(Number(value.toPrecision(6))) })), shareOf };
}

function extent(values: readonly number[], otherwise: number): [number, number] {
  if (values.length === 0) return [otherwise, otherwise];
  return [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))];
}

function widen(low: number, high: number): [number, number] {
  return [low - MARGIN * (high - low), high + MARGIN * (high - low)];
}
