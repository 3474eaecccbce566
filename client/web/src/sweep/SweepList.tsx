import { useQuery } from "@tanstack/react-query";
import { Link } from "wouter";
import { POLL, server } from "../api/client.ts";
import { stateOf } from "../api/runs.ts";
import { useSteady } from "../api/steady.ts";
import type { Sweep } from "../api/types.ts";
import { State } from "../parts/badges.tsx";
import { Empty, Pending } from "../parts/notices.tsx";
import { Sheet } from "../parts/Sheet.tsx";
import { runPath, sweepPath, useAddress } from "../shell/address.ts";
import { formatNumber, formatTime } from "../text/format.ts";
import { describeCounts } from "./text.ts";

const Line = ({ sweep }: { sweep: Sweep }) => (
  <tr>
    <td>
      <Link href={sweepPath(sweep.id)}>{sweep.name}</Link>{" "}
      <span className="muted">#{sweep.id}</span>
    </td>
    <td>
      <State name={stateOf(sweep)} />
    </td>
    <td>{sweep.plan?.parameters.map(({ key }) => key).join(", ")}</td>
    <td>{describeCounts(sweep)}</td>
    <td>
      {sweep.best && (
        <Link href={runPath(sweep.best.runId)}>
          {sweep.plan?.metric} {formatNumber(sweep.best.value)}
        </Link>
      )}
    </td>
    <td>{formatTime(sweep.createTimeMs)}</td>
  </tr>
);

export function SweepList() {
  const pageToken = useAddress().text("before");
  const { data, error } = useSteady(
    useQuery({
      queryKey: ["sweeps", pageToken],
      queryFn: () => server.listSweeps({ pageSize: 50, pageToken }),
      refetchInterval: POLL.calm,
    }),
  );
  if (!data) return <Pending error={error} />;
  return (
    <main>
      <title>Sweeps · Reprise</title>
      {data.sweeps.length === 0 ? (
        <Empty title="No sweeps yet">
          <pre className="card">
            reprise sweep spec.yaml optimizer.lr='loguniform(1e-4,1e-1)' --trials 64 --asha
          </pre>
        </Empty>
      ) : (
        <Sheet columns={["Sweep", "State", "Varies", "Trials", "Best", "Created"]}>
          {data.sweeps.map((sweep) => (
            <Line key={sweep.id} sweep={sweep} />
          ))}
        </Sheet>
      )}
      {data.nextPageToken && (
        <Link href={`/sweeps?before=${data.nextPageToken}`}>Older sweeps</Link>
      )}
    </main>
  );
}
