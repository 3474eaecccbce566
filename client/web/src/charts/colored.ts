import { useRuns } from "../api/runs.ts";
import type { Run } from "../api/types.ts";
import { byInterest } from "../text/metrics.ts";

export interface ColoredRun {
  run: Run;
  color: string;
}

export const PALETTE = [
  "#5b6cf0",
  "#ee7c2b",
  "#17a68b",
  "#dc4f9b",
  "#2aa7de",
  "#c7a214",
  "#9b62e0",
  "#6fae2f",
  "#b5714f",
  "#7d8aa0",
];

/** A run's colour among these, or none if there are too many before it to tell apart. */
export const colorAmong = (ids: string[], id: bigint) => PALETTE[ids.indexOf(String(id))];

export function useColoredRuns(ids: string[]): ColoredRun[] {
  return useRuns(ids.slice(0, PALETTE.length)).map((run) => ({
    run,
    color: colorAmong(ids, run.id) ?? "",
  }));
}

export const metricsOf = (runs: ColoredRun[]) =>
  byInterest(runs.flatMap(({ run }) => Object.keys(run.metrics)));
