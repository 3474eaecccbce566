import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { cache, POLL, server } from "../api/client.ts";
import { isLive, revisionOf } from "../api/runs.ts";
import type { ColoredRun } from "./colored.ts";
import type { Range } from "./scale.ts";

/** Reads past both ends of a zoom, so that the lines reach the chart's edges. */
function requestFor(zoom: Range | undefined, width: number) {
  const buckets = Math.min(1250, Math.ceil(width / 250) * 250);
  if (!zoom) return { buckets };
  const margin = Math.ceil((zoom[1] - zoom[0]) / 4);
  return {
    buckets: buckets * 1.5,
    minStep: BigInt(zoom[0] - margin),
    maxStep: BigInt(zoom[1] + margin),
  };
}

/** The gateway numbers the points of a metric that was logged without steps, and says so. */
async function readCurve(request: Parameters<typeof server.readCurve>[0]) {
  let numbered = false;
  const onHeader = (header: Headers) => (numbered = header.has("Reprise-Numbered"));
  const curve = await server.readCurve(request, { onHeader });
  return { curve, numbered };
}

/** A metric of several runs, at about a bucket a pixel. Only live runs are read again. */
export function useCurves(
  runs: ColoredRun[],
  metric: string,
  zoom: Range | undefined,
  box: { width: number; inView: boolean },
) {
  const request = requestFor(zoom, box.width);
  const part = [metric, zoom, request.buckets];
  const read = async ({ run, color }: ColoredRun) => ({
    name: `${run.name} #${run.id}`,
    color,
    ...(await cache.query({
      queryKey: ["curve", revisionOf(run), ...part],
      queryFn: () => readCurve({ run: String(run.id), metric, ...request }),
      staleTime: isLive(run) ? 0 : Infinity,
    })),
  });
  return useQuery({
    queryKey: ["curves", runs.map(({ run, color }) => [revisionOf(run), run.name, color]), ...part],
    queryFn: () => Promise.all(runs.map(read)),
    enabled: box.inView && box.width > 0,
    placeholderData: keepPreviousData,
    refetchInterval: ({ state }) =>
      state.error || runs.some(({ run }) => isLive(run)) ? POLL.live : false,
  });
}
