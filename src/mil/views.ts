import type { Box } from "../core/records.js";
import { addScaled, normalise, range, rowOf } from "../math/vectors.js";
import type { Features } from "../model/backbone.js";
import type { Tensor } from "../onnx/graph.js";
import { multiply } from "../onnx/multiply.js";

/** A square of a grid that lies over the photo, in cells. */
export interface Window {
  left: number;
  top: number;
  side: number;
}

/** What the backbone made of one window. */
export interface View {
  window: Window;
  features: Omit<Features, "affinity">;
}

/** A view counts for less within this share of its side from a cut edge, where it sees only parts of things. */
const FEATHER = 2 / 7;
/** The whole photo's view is the coarsest, so it counts for this much of a closer one. */
const WHOLE_WEIGHT = 0.5;
/** A second look takes in this many times the side of its box, within these shares of the photo's side. */
const MARGIN = 1.5;
const [CLOSEST, WIDEST] = [0.29, 0.46];

/** The side of the grid on which each tile has a cell for each of the model's patches. */
export function fineGrid(patchGrid: number): number {
  return Math.round((patchGrid * 12) / 7);
}

/** A tile in each corner. They overlap by a sixth of the photo. */
export function tilesOf(patchGrid: number): Window[] {
  const starts = [0, fineGrid(patchGrid) - patchGrid];
  return starts.flatMap((top) => starts.map((left) => ({ left, top, side: patchGrid })));
}

/** A window around each box, in order, but for those that are large or already lie in an earlier window. */
export function windowsAround(boxes: readonly Box[], grid: number): Window[] {
  const windows: Window[] = [];
  for (const box of boxes) {
    const [x, y, width, height] = box.map((share) => share * grid);
    const side = Math.ceil(Math.max(CLOSEST * grid, MARGIN * width, MARGIN * height));
    const isSeen = windows.some(
      ({ left, top, side }) => x >= left && y >= top && x + width <= left + side && y + height <= top + side,
    );
    if (side > WIDEST * grid || isSeen) continue;
    const startFor = (middle: number) => Math.max(0, Math.min(grid - side, Math.round(middle - side / 2)));
    windows.push({ left: startFor(x + width / 2), top: startFor(y + height / 2), side });
  }
  return windows;
}

/** Gives each cell the weighted mean of the patches that cover it. Together, the views must cover the grid. */
export async function fuseViews(views: readonly View[], grid: number): Promise<Features> {
  const shares = views.flatMap(({ window, features }) =>
    coverOf(window, Math.sqrt(features.values.shape[0]), grid).map((share) => ({ ...share, features })),
  );
  const totals = new Float64Array(grid * grid);
  for (const { cell, weight } of shares) totals[cell] += weight;
  const fuse = (name: keyof View["features"]): Tensor => {
    const width = views[0].features[name].shape[1];
    const data = new Float32Array(grid * grid * width);
    for (const { cell, patch, weight, features } of shares) {
      addScaled(rowOf(data, cell, width), rowOf(features[name].data, patch, width), weight / totals[cell]);
    }
    return { data, shape: [grid * grid, width] };
  };
  const values = fuse("values");
  const [rows, columns] = values.shape;
  const directions = { rows, columns, data: values.data.slice() };
  for (const cell of range(rows)) normalise(rowOf(directions.data, cell, columns));
  const { data } = await multiply(directions, directions, "b");
  return { logits: fuse("logits"), values, affinity: { data, shape: [rows, rows] } };
}

/** How much each of a window's patches counts in each cell that it overlaps. */
function coverOf({ left, top, side }: Window, patchGrid: number, grid: number) {
  const along = (start: number) =>
    range(side).flatMap((offset) => {
      const inset = Math.min(start > 0 ? offset + 0.5 : side, start + side < grid ? side - offset - 0.5 : side);
      const fade = Math.min(1, inset / (FEATHER * side));
      return range(patchGrid).flatMap((patch) => {
        const overlap =
          Math.min((offset + 1) * patchGrid, (patch + 1) * side) - Math.max(offset * patchGrid, patch * side);
        return overlap > 0 ? [{ cell: start + offset, patch, weight: (fade * overlap) / patchGrid }] : [];
      });
    });
  const [columns, weight] = [along(left), side === grid ? WHOLE_WEIGHT : 1];
  return along(top).flatMap((y) =>
    columns.map((x) => ({
      cell: y.cell * grid + x.cell,
      patch: y.patch * patchGrid + x.patch,
      weight: weight * y.weight * x.weight,
    })),
  );
}
