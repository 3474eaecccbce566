import { Link } from "wouter";
import type { CompareRunsResponse } from "../api/types.ts";
import { colorAmong } from "../charts/colored.ts";
import { State, Swatch } from "../parts/badges.tsx";
import { runPath, useAddress } from "../shell/address.ts";
import { formatCell } from "../text/format.ts";
import { type Column, columnsOf } from "./columns.ts";

/** With `marked`, a value that is not the first run's stands out. */
function Line({ column: { key, cells }, marked = false }: { column: Column; marked?: boolean }) {
  return (
    <tr>
      <th scope="row">{key.name}</th>
      {cells.map((cell, i) => {
        const text = formatCell(key, cell) || <span className="faint">–</span>;
        const differs = marked && !Object.is(cell?.value.value, cells[0]?.value.value);
        return <td key={i}>{differs ? <mark>{text}</mark> : text}</td>;
      })}
    </tr>
  );
}

export function Differences({ comparison }: { comparison: CompareRunsResponse }) {
  const address = useAddress();
  const all = address.flag("all");
  const { ids, names, states, settings, metrics } = columnsOf(comparison);
  const section = (title: string) => (
    <tr className="section">
      <th>{title}</th>
      <td colSpan={ids.length} />
    </tr>
  );
  return (
    <>
      <div className="toolbar">
        <span className="muted">
          Settings unlike the first run’s are marked. Metrics are at the best snapshot, or else the
          last.
        </span>
        <div className="controls">
          <label>
            <input type="checkbox" checked={all} onChange={() => address.set({ all: !all })} />
            All settings
          </label>
        </div>
      </div>
      <div className="card sheet">
        <table>
          <thead>
            <tr>
              <th />
              {comparison.rows.map(({ id }, i) => (
                <th key={id} className="clipped">
                  <Swatch color={colorAmong(ids, id)} /> <Link href={runPath(id)}>{names[i]}</Link>{" "}
                  #{id}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            <tr>
              <th scope="row">state</th>
              {states.map((state, i) => (
                <td key={i}>
                  <State name={state} />
                </td>
              ))}
            </tr>
            {section(settings.length > 0 ? "Settings" : "No setting differs")}
            {settings.map((column) => (
              <Line key={column.key.name} column={column} marked />
            ))}
            {section(metrics.length > 0 ? "Metrics" : "No metrics yet")}
            {metrics.map((column) => (
              <Line key={column.key.name} column={column} />
            ))}
          </tbody>
        </table>
      </div>
    </>
  );
}
