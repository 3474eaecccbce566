import { Link } from "wouter";
import { Swatch } from "../parts/badges.tsx";
import { Empty } from "../parts/notices.tsx";
import { runPath, useAddress } from "../shell/address.ts";
import { Chart } from "./Chart.tsx";
import { metricsOf, PALETTE, useColoredRuns } from "./colored.ts";
import { Controls } from "./Controls.tsx";

/** A chart of every metric of these runs. */
export function Overlay({ ids }: { ids: string[] }) {
  const address = useAddress();
  const runs = useColoredRuns(ids);
  const search = address.text("metric");
  const all = metricsOf(runs);
  const alone = all.includes(search);
  const metrics = alone ? [search] : all.filter((name) => name.includes(search));
  if (runs.length === 0) return null;
  if (all.length === 0) {
    return <Empty title="No metrics yet">Curves appear here with the first step.</Empty>;
  }
  return (
    <>
      <div className="toolbar">
        <input
          type="search"
          aria-label="Find a metric"
          placeholder="Find a metric"
          value={search}
          onChange={(event) => address.set({ metric: event.target.value })}
        />
        <Controls />
      </div>
      {ids.length > 1 && (
        <div className="legend">
          {runs.map(({ run, color }) => (
            <Link key={run.id} href={runPath(run.id)} className="clipped">
              <Swatch color={color} /> {run.name} <span className="muted">#{run.id}</span>
            </Link>
          ))}
          {ids.length > PALETTE.length && (
            <span className="muted">
              The first {PALETTE.length} of {ids.length}
            </span>
          )}
        </div>
      )}
      <div className="charts" data-alone={alone}>
        {metrics.map((metric) => (
          <Chart key={metric} metric={metric} runs={runs}>
            <button
              className="quiet"
              onClick={() => address.set({ metric: !alone && metric }, { step: true })}
            >
              {alone ? "Show all" : "Enlarge"}
            </button>
          </Chart>
        ))}
      </div>
      {metrics.length === 0 && <Empty title="No metric has that in its name" />}
    </>
  );
}
