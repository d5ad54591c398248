import type { ShortlistRow } from "../../server/schemas/index.js";
import { percent } from "../ui/format.js";
import { TableHead } from "../ui/table-head.js";

const REASONS: Record<string, ((other: string) => string) | undefined> = {
  kept: () => "kept",
  unlikely: () => "not likely enough",
  blocked: () => "blocked",
  person: () => "a person explains it better",
  outdone: (other) => `${other} fits better`,
  unsure: (other) => `no better than ${other}`,
  "same-path": (other) => `same thing as ${other}`,
  redundant: (other) => `adds little to ${other}`,
  dull: () => "seldom worth saying",
  limit: () => "the list is full",
};

/** Why diverse selection kept or dropped a word. */
export function reasonFor(id: string, shortlist: readonly ShortlistRow[]): string | undefined {
  const find = (wanted?: string) => shortlist.find((row) => row.id === wanted);
  const row = find(id);
  return row && (REASONS[row.outcome]?.(find(row.because)?.name ?? row.because ?? "") ?? "dropped");
}

export function Shortlist({ rows }: { rows: readonly ShortlistRow[] }) {
  if (rows.length === 0) return null;
  return (
    <details>
      <summary>Every word that was considered</summary>
      <table>
        <TableHead titles={["Word", "Likely", "Outcome"]} />
        <tbody>
          {rows.map(({ id, name, confidence, outcome }) => (
            <tr key={id}>
              <th scope="row">{name}</th>
              <td>{percent(confidence)}</td>
              <td class={outcome === "kept" ? "gain" : "muted"}>{reasonFor(id, rows)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </details>
  );
}
