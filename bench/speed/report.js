import { table } from "../../dist/cli/output.js";
import { median } from "../race.js";

/** The median, with the least and the greatest. */
export function spread(values, digits = 2) {
  const [least, middle, most] = [Math.min(...values), median(values), Math.max(...values)].map((x) =>
    x.toFixed(digits),
  );
  return `${middle} (${least}-${most})`;
}

export function showTable(title, headings, rows) {
  console.log(`\n${title}\n${table([headings, ...rows], [...headings.keys()].slice(1), "  ").trimEnd()}`);
}
