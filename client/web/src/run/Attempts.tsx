import type { Run } from "../api/types.ts";
import { Empty } from "../parts/notices.tsx";
import { Sheet } from "../parts/Sheet.tsx";
import { formatCount, formatTime } from "../text/format.ts";

export function Attempts({ run }: { run: Run }) {
  if (run.attempts.length === 0) return <Empty title="This run has not started" />;
  return (
    <>
      {run.inexact && (
        <p className="notes">
          It resumed on another build, processor or thread count, so it may differ in the last bits
          from a run that never stopped.
        </p>
      )}
      <Sheet columns={["Attempt", "Started", "Steps", "Outcome", "Host", "Platform"]}>
        {run.attempts.toReversed().map(({ number, plan, ...attempt }) => (
          <tr key={number}>
            <td>{number}</td>
            <td>{formatTime(attempt.startTimeMs)}</td>
            <td>
              {plan &&
                [plan.startStep, attempt.endTimeMs ? attempt.endStep : run.step]
                  .map(formatCount)
                  .join(" to ")}
            </td>
            <td className="wrapped">{attempt.outcome}</td>
            <td>{attempt.host}</td>
            <td className="wrapped muted">{plan?.platform}</td>
          </tr>
        ))}
      </Sheet>
    </>
  );
}
