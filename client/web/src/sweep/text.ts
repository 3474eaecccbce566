import type { Sweep, Trial } from "../api/types.ts";
import { stateOf } from "../api/runs.ts";
import { formatCount } from "../text/format.ts";

export const trialState = (trial: Trial) => (trial.paused ? "paused" : stateOf(trial));

/** The states that some trial is in, each with its count. */
export const countsOf = ({ counts }: Sweep) =>
  (["succeeded", "paused", "failed", "stopped", "running", "queued"] as const)
    .map((state) => ({ state, count: Number(counts?.[state] ?? 0) }))
    .filter(({ count }) => count > 0);

export const describeCounts = (sweep: Sweep) =>
  countsOf(sweep)
    .map(({ state, count }) => `${formatCount(count)} ${state}`)
    .join(", ");

export function describeMethod({ plan }: Sweep) {
  if (!plan?.asha) return "every trial trains to its end";
  const { reduction, rungs } = plan.asha;
  const shares = Array.from(
    { length: Number(rungs) },
    (_, i) => `1/${reduction ** (rungs - BigInt(i))}`,
  );
  return `1 in ${reduction} goes on at ${shares.join(", then ")} of the way`;
}
