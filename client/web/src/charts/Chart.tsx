import type { ReactNode } from "react";
import { useBox } from "../parts/hooks.ts";
import { Pending } from "../parts/notices.tsx";
import { formatCount, formatNumber } from "../text/format.ts";
import type { ColoredRun } from "./colored.ts";
import { useCurves } from "./curves.ts";
import { bucketsOf, type Line } from "./line.ts";
import { Plot } from "./Plot.tsx";
import { extentOf, type Range } from "./scale.ts";
import { useChartSettings } from "./settings.ts";

/** What lies within the zoom, which decides the axes and the caption. */
function survey(lines: Line[], zoom: Range | undefined) {
  const all = lines.flatMap((line) => line.buckets);
  const [from, to] = zoom ?? extentOf(all.flatMap((b) => [b.firstStep, b.lastStep]));
  const shown = all.filter((bucket) => bucket.lastStep >= from && bucket.firstStep <= to);
  const drawn = (shown.length > 0 ? shown : all).flatMap((b) => [b.min, b.max, b.value]);
  return {
    empty: all.length === 0,
    steps: (from < to ? [from, to] : [from - 1, to + 1]) satisfies Range,
    values: extentOf(drawn.filter(Number.isFinite)),
    nonFinite: shown.reduce((sum, bucket) => sum + bucket.nonFinite, 0),
    offScale: shown.some((bucket) => bucket.offScale),
    resumed: lines.some((line) => line.resumeSteps.some((step) => step >= from && step <= to)),
  };
}

const span = ([low, high]: Range) =>
  low <= high ? `${formatNumber(low)} to ${formatNumber(high)}` : "none";

/** One metric, with a line for each run that has it. */
export function Chart(props: { metric: string; runs: ColoredRun[]; children?: ReactNode }) {
  const { metric } = props;
  const { smoothing, log, zoom, setZoom } = useChartSettings();
  const { ref, ...box } = useBox();
  const runs = props.runs.filter(({ run }) => Object.hasOwn(run.metrics, metric));
  const { data, error } = useCurves(runs, metric, zoom, box);
  const lines = (data ?? []).map(({ name, color, curve }) => ({
    name,
    color,
    buckets: bucketsOf(curve, smoothing, log),
    resumeSteps: curve.resumeSteps.map(Number),
  }));
  const { empty, steps, values, nonFinite, offScale, resumed } = survey(lines, zoom);
  return (
    <figure className="chart card" ref={ref} aria-label={metric}>
      <figcaption>
        <h3 className="clipped">{metric}</h3>
        {nonFinite > 0 && <small className="bad">✕ {formatCount(nonFinite)} NaN or infinite</small>}
        {offScale && <small>values ≤ 0 left out</small>}
        {data?.some(({ numbered }) => numbered) && <small>in the order of logging</small>}
        {resumed && <small className="resumed">resumed</small>}
        {props.children}
      </figcaption>
      {!data && <Pending error={error} />}
      {data && empty && <div className="empty">No points at these steps</div>}
      {!empty && (
        <Plot
          scene={{ lines, steps, values, onZoom: setZoom }}
          log={log}
          label={`Steps ${span(steps)}, values ${span(values)}`}
        />
      )}
    </figure>
  );
}
