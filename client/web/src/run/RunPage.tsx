import { Code } from "@connectrpc/connect";
import { useQuery } from "@tanstack/react-query";
import { Link } from "wouter";
import { hasCode, isOutage, messageOf, server } from "../api/client.ts";
import { isLive, runQuery, stateOf } from "../api/runs.ts";
import { useSteady } from "../api/steady.ts";
import type { Run } from "../api/types.ts";
import { Overlay } from "../charts/Overlay.tsx";
import { State, Tags } from "../parts/badges.tsx";
import { Delete, Restore } from "../parts/deletion.tsx";
import { Empty, Pending } from "../parts/notices.tsx";
import { Tabs } from "../parts/Tabs.tsx";
import { runPath, sweepPath } from "../shell/address.ts";
import { formatCount, formatTime } from "../text/format.ts";
import { Edit, Fork, Resume, Stop } from "./actions.tsx";
import { Attempts } from "./Attempts.tsx";
import { Files } from "./Files.tsx";
import { Log, Samples } from "./journal.tsx";
import { Progress } from "./Progress.tsx";
import { Snapshots } from "./Snapshots.tsx";
import { Pairs, Spec } from "./settings.tsx";

function Missing({ id, error }: { id: string; error: Error }) {
  const deleted = useQuery({
    queryKey: ["deleted", id],
    queryFn: () => server.listRuns({ deleted: true, filter: `id = ${id}`, columns: ["id"] }),
    enabled: /^\d+$/.test(id),
  });
  return (
    <main>
      <title>Reprise</title>
      {deleted.data?.rows.length ? (
        <Empty title={`Run ${id} is deleted`}>
          <Restore ids={[id]} />
        </Empty>
      ) : (
        <Empty title={hasCode(error, Code.NotFound) ? "No such run" : "This run cannot be shown"}>
          <p>{messageOf(error)}</p>
          <Link href="/">See all runs</Link>
        </Empty>
      )}
    </main>
  );
}

function Heading({ run }: { run: Run }) {
  const live = isLive(run);
  const outer = run.keyedTags["mlflow.parentRunId"];
  return (
    <header className="headline">
      <div>
        <h1>
          <span className="clipped">{run.name}</span> <span className="muted">#{run.id}</span>
          <State name={stateOf(run)} />
        </h1>
        <p className="muted">
          {run.experiment} · created {formatTime(run.createTimeMs)}
          {run.outside && " · trained elsewhere"}
          {run.quietSinceMs > 0n && <b> · quiet since {formatTime(run.quietSinceMs)}</b>}
          {outer && (
            <>
              {" · nested in "}
              <Link href={runPath(encodeURIComponent(outer))}>#{outer}</Link>
            </>
          )}
          {run.parent && (
            <>
              {" · forked from "}
              <Link href={runPath(run.parent.runId)}>#{run.parent.runId}</Link>
              {run.parent.step > 0 && ` at step ${formatCount(run.parent.step)}`}
            </>
          )}
          {run.trial && (
            <>
              {` · trial ${run.trial.number} of `}
              <Link href={sweepPath(run.trial.sweepId)}>sweep #{run.trial.sweepId}</Link>
            </>
          )}
          {run.priority !== 0n && ` · priority ${run.priority}`}
          {run.reason && !run.error && ` · ${stateOf(run)}: ${run.reason}`} <Tags tags={run.tags} />
        </p>
      </div>
      <div className="toolbar">
        {!run.outside && (live ? <Stop run={run} /> : <Resume run={run} />)}
        {!run.outside && <Fork run={run} />}
        <Edit run={run} />
        {(!live || run.outside) && <Delete ids={[String(run.id)]} />}
      </div>
    </header>
  );
}

export function RunPage({ id }: { id: string }) {
  const { data: run, error } = useSteady(useQuery(runQuery(id)));
  if (error && !isOutage(error)) return <Missing id={id} error={error} />;
  if (!run) return <Pending error={error} />;
  const own = !run.outside;
  const tags = Object.entries(run.keyedTags).filter(([key]) => !key.startsWith("mlflow.hidden."));
  return (
    <main>
      <title>{`${run.name} #${run.id} · Reprise`}</title>
      <Heading run={run} />
      {run.error && <pre className="problem">{run.error}</pre>}
      {run.notes && <p className="notes">{run.notes}</p>}
      <Progress run={run} />
      <Tabs
        panels={{
          curves: <Overlay ids={[String(run.id)]} />,
          spec: own && <Spec run={run} />,
          parameters: !own && (
            <Pairs pairs={run.parameters} none="This run has logged no parameters" />
          ),
          tags: tags.length > 0 && <Pairs pairs={Object.fromEntries(tags)} />,
          log: <Log run={run} />,
          snapshots: own && <Snapshots run={run} />,
          files: <Files run={run} />,
          samples: run.spec?.train?.samples && <Samples run={run} />,
          attempts: own && <Attempts run={run} />,
        }}
      />
    </main>
  );
}
