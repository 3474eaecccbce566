import { useQuery } from "@tanstack/react-query";
import { Link } from "wouter";
import { isOutage, messageOf, POLL, server } from "../api/client.ts";
import { isLive, stateOf } from "../api/runs.ts";
import { useSteady } from "../api/steady.ts";
import { RunState, type Sweep } from "../api/types.ts";
import { Overlay } from "../charts/Overlay.tsx";
import { Parallel } from "../compare/Parallel.tsx";
import { Action } from "../parts/Action.tsx";
import { State } from "../parts/badges.tsx";
import { Figure } from "../parts/Figure.tsx";
import { Empty, Pending } from "../parts/notices.tsx";
import { Tabs } from "../parts/Tabs.tsx";
import { formatCount, formatNumber, formatTime } from "../text/format.ts";
import { comparisonOf } from "./comparison.ts";
import { Leaderboard } from "./Leaderboard.tsx";
import { countsOf, describeCounts, describeMethod } from "./text.ts";

const MOST_SHOWN = 300;

function Heading({ sweep }: { sweep: Sweep }) {
  const { id } = sweep;
  const resumable = sweep.state === RunState.STOPPED || Number(sweep.counts?.stopped) > 0;
  const filter = new URLSearchParams({ where: `sweep = ${id}` });
  return (
    <header className="headline">
      <div>
        <h1>
          <span className="clipped">{sweep.name}</span> <span className="muted">sweep #{id}</span>
          <State name={stateOf(sweep)} />
        </h1>
        <p className="muted">
          {sweep.plan?.parameters.map(({ key, values }) => `${key} = ${values} · `)}
          {describeMethod(sweep)} · created {formatTime(sweep.createTimeMs)}
        </p>
      </div>
      <div className="toolbar">
        {isLive(sweep) && (
          <Action
            label="Stop"
            title={`Stop sweep ${id}?`}
            perform={() => server.stopSweep({ sweep: id })}
          >
            <p>Each running trial stores a snapshot, from which it can be resumed exactly.</p>
          </Action>
        )}
        {resumable && !isLive(sweep) && (
          <Action
            label="Resume"
            title={`Resume sweep ${id}?`}
            className="primary"
            perform={() => server.resumeSweep({ sweep: id })}
          >
            <p>Its stopped trials join the queue again.</p>
          </Action>
        )}
        <Link className="button" href={`/?${filter.toString()}`}>
          Show as runs
        </Link>
      </div>
    </header>
  );
}

function Summary({ sweep }: { sweep: Sweep }) {
  const { plan, best, steps, savedSteps } = sweep;
  const saved = Math.round((100 * Number(savedSteps)) / Number(steps + savedSteps));
  return (
    <div className="card progress">
      <dl>
        <Figure name={`Best ${plan?.metric ?? ""}`} note={best && `trial ${best.number}`}>
          {best ? formatNumber(best.value) : "–"}
        </Figure>
        <Figure name="Trials" note={describeCounts(sweep)}>
          {formatCount(plan?.trials ?? 0)}
        </Figure>
        <Figure name="Steps taken">{formatCount(steps)}</Figure>
        {savedSteps > 0 && (
          <Figure name="Steps saved by pausing" note={`${saved}%`}>
            {formatCount(savedSteps)}
          </Figure>
        )}
      </dl>
      <div className="shares">
        {countsOf(sweep).map(({ state, count }) => (
          <span key={state} data-state={state} title={state} style={{ flexGrow: count }} />
        ))}
      </div>
    </div>
  );
}

export function SweepPage({ id }: { id: string }) {
  const { data, error } = useSteady(
    useQuery({
      queryKey: ["sweep", id],
      queryFn: () =>
        server.getSweep({ sweep: /^\d{1,18}$/.test(id) ? BigInt(id) : 0n, pageSize: MOST_SHOWN }),
      refetchInterval: ({ state }) =>
        state.data?.sweep && isLive(state.data.sweep) ? POLL.live : POLL.calm,
    }),
  );
  if (error && !isOutage(error)) {
    return (
      <main>
        <title>Reprise</title>
        <Empty title="This sweep cannot be shown">
          <p>{messageOf(error)}</p>
          <Link href="/sweeps">See all sweeps</Link>
        </Empty>
      </main>
    );
  }
  if (!data?.sweep) return <Pending error={error} />;
  const { sweep, trials } = data;
  const leaders = trials.filter(({ rank }) => rank > 0).slice(0, 5);
  return (
    <main>
      <title>{`${sweep.name} sweep #${sweep.id} · Reprise`}</title>
      <Heading sweep={sweep} />
      <Summary sweep={sweep} />
      <Tabs
        panels={{
          leaderboard: <Leaderboard sweep={sweep} trials={trials} />,
          "best curves": leaders.length > 0 && (
            <Overlay ids={leaders.map(({ runId }) => String(runId))} />
          ),
          "parallel coordinates": <Parallel comparison={comparisonOf(sweep, trials)} />,
        }}
      />
      {data.nextPageToken && <p className="muted">The best {trials.length} trials are shown.</p>}
    </main>
  );
}
