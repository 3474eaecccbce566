import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { allPages, cache, POLL, server } from "../api/client.ts";
import { isLive } from "../api/runs.ts";
import type { Event, Run } from "../api/types.ts";
import { Empty, Pending } from "../parts/notices.tsx";
import { formatCount, formatTime } from "../text/format.ts";

interface Journal {
  pages: { events: Event[] }[];
  lastToken: string;
}

/** A run's events. Each poll reads on from the last page; a new start may supersede earlier ones. */
function useEvents(run: Run) {
  const starts = run.attempts.findLast((attempt) => attempt.plan)?.number ?? 0;
  return useQuery({
    queryKey: ["events", `${run.id}/${starts}`],
    queryFn: async ({ queryKey }): Promise<Journal> => {
      const known = cache.getQueryData<Journal>(queryKey);
      const { pages, lastToken } = await allPages(
        (page) => server.listEvents({ run: String(run.id), ...page }),
        known?.lastToken,
      );
      return { pages: [...(known?.pages.slice(0, -1) ?? []), ...pages], lastToken };
    },
    select: ({ pages }) => pages.flatMap((page) => page.events),
    placeholderData: keepPreviousData,
    refetchInterval: isLive(run) ? POLL.live : POLL.calm,
  });
}

/** The last of many items, and a button that adds as many again. */
function useLast<Item>(items: Item[], batch: number): [Item[], ReactNode] {
  const [count, setCount] = useState(batch);
  const more = items.length > count && (
    <button onClick={() => setCount(count + batch)}>Show earlier ones</button>
  );
  return [items.slice(-count), more];
}

function lineOf({ kind }: Event) {
  if (kind.case === "log") return kind.value;
  return kind.case === "snapshotStep" ? `snapshot at step ${kind.value}` : undefined;
}

export function Log({ run }: { run: Run }) {
  const { data, error } = useEvents(run);
  const [events, more] = useLast(data?.filter(lineOf) ?? [], 1000);
  if (!data) return <Pending error={error} />;
  if (events.length === 0) return <Empty title="The log is empty" />;
  // The box is laid out from its bottom, so it follows new lines until it is scrolled up.
  return (
    <div className="card log" role="log">
      <div>
        {more}
        {events.map((event) => (
          <p key={event.position}>
            <time>{formatTime(event.timeMs)}</time> <span>{lineOf(event)}</span>
          </p>
        ))}
      </div>
    </div>
  );
}

export function Samples({ run }: { run: Run }) {
  const { data, error } = useEvents(run);
  const all = data?.flatMap(({ kind }) => (kind.case === "report" ? [kind.value] : []));
  const [reports, more] = useLast(all ?? [], 10);
  if (!data) return <Pending error={error} />;
  if (reports.length === 0) {
    return <Empty title="No samples yet">They are drawn at the end of an epoch.</Empty>;
  }
  return (
    <>
      {reports.toReversed().map(({ attempt, step, text }) => (
        <article key={`${attempt}/${step}`} className="card sample">
          <h3>Step {formatCount(step)}</h3>
          <pre>{text}</pre>
        </article>
      ))}
      {more}
    </>
  );
}
