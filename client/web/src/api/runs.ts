import { queryOptions, useQueries, useQuery } from "@tanstack/react-query";
import { allPages, isOutage, POLL, server } from "./client.ts";
import { type Run, RunState } from "./types.ts";

/** The most runs that the server compares. */
export const MOST_COMPARED = 100;

export const stateOf = (run: { state: RunState }) => RunState[run.state].toLowerCase();

export const isLive = (run: { state: RunState }) =>
  [RunState.QUEUED, RunState.RUNNING, RunState.STOPPING].includes(run.state);

/** Differs each time the run comes to rest, so what is cached under it is read once more. */
export const revisionOf = (run: Run) => `${run.id}@${run.endTimeMs}`;

export const runQuery = (id: string) =>
  queryOptions({
    queryKey: ["run", id],
    queryFn: async () => (await server.getRun({ run: id })).run as Run,
    refetchInterval: ({ state }) => (state.data && isLive(state.data) ? POLL.live : POLL.calm),
  });

/** Those of these runs that exist, kept up to date. */
export const useRuns = (ids: string[]) =>
  useQueries({
    queries: ids.map(runQuery),
    combine: (results) =>
      results.flatMap(({ data, error }) => (data && (!error || isOutage(error)) ? [data] : [])),
  });

export const useKeys = () =>
  useQuery({
    queryKey: ["keys"],
    queryFn: async () => (await allPages(server.listKeys)).pages.flatMap((page) => page.keys),
    refetchInterval: POLL.calm,
  });
