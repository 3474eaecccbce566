import { Chart } from "../charts/Chart.tsx";
import { metricsOf, useColoredRuns } from "../charts/colored.ts";
import { headline } from "../text/metrics.ts";

/** Three charts above the table, of the metrics in its columns where these runs have them. */
export function Glance({ ids, columns }: { ids: string[]; columns: string[] }) {
  const runs = useColoredRuns(ids);
  const logged = metricsOf(runs);
  const wanted = new Set([
    ...columns.filter((key) => logged.includes(key)),
    ...headline(logged, 3),
  ]);
  return (
    <div className="glance">
      {[...wanted].slice(0, 3).map((metric) => (
        <Chart key={metric} metric={metric} runs={runs} />
      ))}
      {logged.length === 0 && (
        <div className="card empty">{runs.length > 0 && "These runs have no metrics yet"}</div>
      )}
    </div>
  );
}
