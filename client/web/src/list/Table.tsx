import { useVirtualizer } from "@tanstack/react-virtual";
import { useRef } from "react";
import { Link } from "wouter";
import { MOST_COMPARED } from "../api/runs.ts";
import { type Cell, type Key, Key_Kind, Key_Unit, type Row } from "../api/types.ts";
import { colorAmong } from "../charts/colored.ts";
import { State, Swatch, Tags } from "../parts/badges.tsx";
import { runPath, toggled } from "../shell/address.ts";
import { formatCell } from "../text/format.ts";
import { type FirstPage, useRowsAround } from "./rows.ts";

const ROW_HEIGHT = 34;

interface Props {
  first: FirstPage;
  selected: string[];
  /** The runs whose curves are shown. */
  charted: string[];
  onSelect: (ids: string[]) => void;
  onSort: (key: string) => void;
}

/** The least width in pixels, and the share of what is left over. */
function sizeOf(key: Key): [number, number] {
  if (key.name === "id") return [72, 0];
  if (key.name === "name") return [170, 4];
  if (key.unit === Key_Unit.UNIX_MS) return [168, 1];
  const least = key.kind === Key_Kind.RUN ? 100 : 88;
  return [Math.min(280, Math.max(least, 34 + 6.5 * key.name.length)), 1];
}

function Value({ row, column, cell }: { row: Row; column: Key; cell: Cell | undefined }) {
  const text = formatCell(column, cell);
  if (!text) return <span className="faint">–</span>;
  switch (column.name) {
    case "id":
      return <span className="muted">{row.id}</span>;
    case "name":
      return <Link href={runPath(row.id)}>{text}</Link>;
    case "state":
      return <State name={text} />;
    case "tag":
      return <Tags tags={text.split(", ")} />;
    default:
      return text;
  }
}

/** Only the rows in view are in the page, and only the pages near them are read. */
export function Table({ first, selected, charted, onSelect, onSort }: Props) {
  const { columns, query } = first;
  const scroller = useRef<HTMLDivElement>(null);
  const count = Number(first.totalSize);
  const virtualizer = useVirtualizer({
    count,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 10,
  });
  const items = virtualizer.getVirtualItems();
  const rowAt = useRowsAround(first, items[0]?.index ?? 0);
  const sizes = columns.map(sizeOf);
  const layout = {
    gridTemplateColumns: `40px ${sizes.map(([px, fr]) => `minmax(${px}px, ${fr}fr)`).join(" ")}`,
    minWidth: sizes.reduce((sum, [px]) => sum + px, 40),
    height: ROW_HEIGHT,
  };
  const numeric = columns.map(
    (key, i) =>
      key.kind === Key_Kind.METRIC ||
      (key.unit !== Key_Unit.UNIX_MS &&
        first.rows.some((row) => row.cells[i]?.value.case === "number")),
  );
  const order = query.descending ? "descending" : "ascending";

  const cellsOf = (row: Row) => (
    <>
      <label role="cell">
        <input
          type="checkbox"
          aria-label={`Select run ${row.id}`}
          checked={selected.includes(String(row.id))}
          disabled={selected.length >= MOST_COMPARED && !selected.includes(String(row.id))}
          onChange={() => onSelect(toggled(selected, String(row.id)))}
        />
      </label>
      {columns.map((key, i) => (
        <div
          role="cell"
          key={i}
          className="clipped"
          data-numeric={numeric[i]}
          title={String(row.cells[i]?.value.value ?? "")}
        >
          {key.name === "name" && charted.length > 0 && (
            <Swatch color={colorAmong(charted, row.id)} />
          )}
          <Value row={row} column={key} cell={row.cells[i]} />
        </div>
      ))}
    </>
  );

  return (
    <div className="runs card" role="table" aria-label="Runs" aria-rowcount={count} ref={scroller}>
      <div role="row" className="heading" style={layout}>
        <label role="columnheader">
          <input
            type="checkbox"
            aria-label={selected.length > 0 ? "Select none" : `Select the first ${MOST_COMPARED}`}
            checked={selected.length > 0}
            ref={(box) => {
              if (box) box.indeterminate = selected.length > 0 && selected.length < count;
            }}
            onChange={() =>
              onSelect(selected.length > 0 ? [] : first.rows.map((row) => String(row.id)))
            }
          />
        </label>
        {columns.map((key, i) => (
          <div role="columnheader" key={i} aria-sort={key.name === query.orderBy ? order : "none"}>
            <button className="clipped" data-numeric={numeric[i]} onClick={() => onSort(key.name)}>
              {key.name}
            </button>
          </div>
        ))}
      </div>
      <div
        role="rowgroup"
        style={{ height: virtualizer.getTotalSize(), paddingTop: items[0]?.start }}
      >
        {items.map(({ index }) => {
          const row = rowAt(index);
          return (
            <div role="row" key={index} aria-rowindex={index + 1} style={layout}>
              {row && cellsOf(row)}
            </div>
          );
        })}
      </div>
    </div>
  );
}
