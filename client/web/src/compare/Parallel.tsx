import { useState } from "react";
import { Link, useLocation } from "wouter";
import type { CompareRunsResponse } from "../api/types.ts";
import type { Range } from "../charts/scale.ts";
import { Swatch } from "../parts/badges.tsx";
import { useBox } from "../parts/hooks.ts";
import { KeyPicker } from "../parts/KeyPicker.tsx";
import { Empty } from "../parts/notices.tsx";
import { Sheet } from "../parts/Sheet.tsx";
import { runPath, selecting, useAddress } from "../shell/address.ts";
import { formatCell, plural } from "../text/format.ts";
import { axisOf, NOWHERE } from "./axis.ts";
import { AxisView, HEIGHT, heightOf } from "./AxisView.tsx";
import { columnsOf, mostVaried } from "./columns.ts";

const MARGIN = 110;
const LEAST_GAP = 170;

const colorAt = (place = NOWHERE) =>
  place === NOWHERE ? "var(--faint)" : `oklch(${0.56 + 0.2 * place} 0.17 ${275 + 150 * place})`;

/** The stretch kept of each axis, as `LOW_HIGH_NAME` in the URL. */
function useBrushes() {
  const address = useAddress();
  const brushes = new Map<string, Range>();
  for (const text of address.list("brush")) {
    const [low, high, ...name] = text.split("_");
    const range: Range = [Number(low), Number(high)];
    if (range[0] < range[1]) brushes.set(name.join("_"), range);
  }
  function setBrush(name: string, range: Range | undefined) {
    const next = [...new Map<string, Range | undefined>(brushes).set(name, range)];
    const textOf = (places: Range) => places.map((place) => place.toFixed(3)).join("_");
    address.set({ brush: next.flatMap(([key, kept]) => (kept ? `${textOf(kept)}_${key}` : [])) });
  }
  return [brushes, setBrush] as const;
}

/** A line for each run, through its settings to its metrics, in the colour of its last value. */
export function Parallel({ comparison }: { comparison: CompareRunsResponse }) {
  const address = useAddress();
  const [, navigate] = useLocation();
  const box = useBox();
  const [brushes, setBrush] = useBrushes();
  const [pointed, setPointed] = useState<string>();
  const { ids, names, settings, metrics } = columnsOf(comparison);
  const offered = [...settings, ...metrics];
  const usual = [...mostVaried(settings, 5), ...metrics.slice(0, 2).reverse()];
  const columns = address.flag("axis")
    ? address.list("axis").flatMap((name) => offered.filter(({ key }) => key.name === name))
    : usual;
  const axes = columns.map(axisOf);
  const gap = Math.max(
    LEAST_GAP,
    Math.floor((box.width - 2 * MARGIN) / Math.max(1, axes.length - 1)),
  );
  const runs = ids.map((id, i) => ({
    id,
    i,
    color: colorAt(axes.at(-1)?.places[i]),
    kept: axes.every(({ name, places }) => {
      const [low, high] = brushes.get(name) ?? [-Infinity, Infinity];
      return (places[i] ?? NOWHERE) >= low && (places[i] ?? NOWHERE) <= high;
    }),
    points: axes.map(({ places }, a) => [MARGIN + a * gap, heightOf(places[i] ?? NOWHERE)]).join(),
  }));
  const kept = runs.filter((run) => run.kept);
  const pointing = (id: string) => ({
    "data-pointed": id === pointed,
    onPointerEnter: () => setPointed(id),
    onPointerLeave: () => setPointed(undefined),
  });

  return (
    <>
      <div className="toolbar">
        <strong role="status">{plural(kept.length, "run")}</strong>
        {kept.length > 0 && kept.length < runs.length && (
          <Link className="button" href={`/compare?${selecting(kept.map(({ id }) => id))}`}>
            Compare only these
          </Link>
        )}
        <div className="controls">
          <span className="muted">Drag along an axis to narrow the runs; click it to undo</span>
          <KeyPicker
            label="Axes"
            keys={offered.map(({ key }) => key)}
            chosen={columns.map(({ key }) => key.name)}
            onChange={(axis) => address.set({ axis })}
          />
        </div>
      </div>
      <div className="card parallel" ref={box.ref}>
        {axes.length < 2 ? (
          <Empty title="This needs two axes">Choose them, or compare runs that differ.</Empty>
        ) : (
          <svg width={2 * MARGIN + gap * (axes.length - 1)} height={HEIGHT}>
            {runs.map(({ id, i, color, kept, points }) => (
              <polyline
                key={id}
                points={points}
                style={{ stroke: color }}
                data-kept={kept}
                onClick={() => navigate(runPath(id))}
                {...pointing(id)}
              >
                <title>{`${names[i] ?? ""} #${id}`}</title>
              </polyline>
            ))}
            {axes.map((axis, a) => (
              <AxisView
                key={axis.name}
                axis={axis}
                x={MARGIN + a * gap}
                brush={brushes.get(axis.name)}
                onBrush={(range) => setBrush(axis.name, range)}
              />
            ))}
          </svg>
        )}
      </div>
      <Sheet columns={["Run", ...axes.map(({ name }) => name)]}>
        {kept.map(({ id, i, color }) => (
          <tr key={id} {...pointing(id)}>
            <td className="clipped">
              <Swatch color={color} /> <Link href={runPath(id)}>{names[i]}</Link>{" "}
              <span className="muted">#{id}</span>
            </td>
            {columns.map(({ key, cells }) => (
              <td key={key.name}>{formatCell(key, cells[i])}</td>
            ))}
          </tr>
        ))}
      </Sheet>
    </>
  );
}
