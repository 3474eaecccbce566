import { type Cell, type CompareRunsResponse, type Key, Key_Kind } from "../api/types.ts";
import { byInterest } from "../text/metrics.ts";

/** A key, with each run's value. */
export interface Column {
  key: Key;
  cells: (Cell | undefined)[];
}

const varietyOf = ({ cells }: Column) =>
  new Set(cells.flatMap((cell) => cell?.value.value ?? [])).size;

/** The columns with the most different values. A key that some runs merely lack does not count. */
export const mostVaried = (columns: Column[], count: number) =>
  columns
    .filter((column) => varietyOf(column) > 1)
    .sort((a, b) => varietyOf(b) - varietyOf(a))
    .slice(0, count);

/** A comparison turned on its side. */
export function columnsOf({ columns, rows }: CompareRunsResponse) {
  const all = columns.map((key, i): Column => ({ key, cells: rows.map((row) => row.cells[i]) }));
  const ofKind = (kind: Key_Kind) => all.filter(({ key }) => key.kind === kind);
  const textsOf = (name: string) =>
    all.find(({ key }) => key.name === name)?.cells.map((cell) => String(cell?.value.value)) ?? [];
  const order = byInterest(columns.map((key) => key.name));
  return {
    ids: rows.map((row) => String(row.id)),
    names: textsOf("name"),
    states: textsOf("state"),
    settings: ofKind(Key_Kind.SETTING),
    metrics: ofKind(Key_Kind.METRIC).sort(
      (a, b) => order.indexOf(a.key.name) - order.indexOf(b.key.name),
    ),
  };
}
