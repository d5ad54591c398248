import { useLayoutEffect, useRef } from "preact/hooks";
import type { HeatMap } from "../../server/schemas/index.js";

/** One pixel for each cell, which the browser smooths as it stretches them over the photo. */
export function HeatLayer({ map: { word, grid, heat } }: { map: HeatMap }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  useLayoutEffect(() => {
    const colours = heat.flatMap((cell) => [510 * cell, 230 * cell ** 2, 60 * (1 - cell), 190 - 70 * cell]);
    canvas.current?.getContext("2d")?.putImageData(new ImageData(Uint8ClampedArray.from(colours), grid), 0, 0);
  }, [heat]);
  return <canvas ref={canvas} class="heat" width={grid} height={grid} role="img" aria-label={`Heat map of ${word}`} />;
}
