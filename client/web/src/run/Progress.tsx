import { stateOf } from "../api/runs.ts";
import { type Run, RunState } from "../api/types.ts";
import { Figure } from "../parts/Figure.tsx";
import { formatCount, formatDuration, formatNumber } from "../text/format.ts";
import { headline } from "../text/metrics.ts";

const secondsBetween = (start: bigint, end: bigint) =>
  Math.max(0, Number(end || Date.now()) - Number(start)) / 1000;

/** The time in attempts, without the pauses between them. */
function secondsSpent(run: Run) {
  const spans = run.outside
    ? [{ ...run, endTimeMs: run.endTimeMs || run.quietSinceMs }]
    : run.attempts;
  return spans.reduce((sum, span) => sum + secondsBetween(span.startTimeMs, span.endTimeMs), 0);
}

/** At the pace of the current attempt. */
function timeLeft({ state, step, attempts }: Run) {
  const { plan, startTimeMs = 0n } = attempts.at(-1) ?? {};
  if (state !== RunState.RUNNING || !plan || step <= plan.startStep) return "";
  const pace = secondsBetween(startTimeMs, 0n) / Number(step - plan.startStep);
  return `${formatDuration(pace * Number(plan.totalSteps - step))} left`;
}

export function Progress({ run }: { run: Run }) {
  const { plan } = run;
  const epochs = plan?.stepsPerEpoch && Number(plan.totalSteps) / Number(plan.stepsPerEpoch);
  return (
    <div className="card progress" data-state={stateOf(run)}>
      <dl>
        <Figure name="Step" note={plan && `of ${formatCount(plan.totalSteps)}`}>
          {formatCount(run.step)}
        </Figure>
        {epochs ? (
          <Figure name="Epoch" note={`of ${formatCount(Math.ceil(epochs))}`}>
            {formatCount(run.epoch)}
          </Figure>
        ) : null}
        <Figure name="Training time" note={timeLeft(run)}>
          {formatDuration(secondsSpent(run))}
        </Figure>
        {headline(Object.keys(run.metrics), 3).map((name) => {
          const best = Object.hasOwn(run.best, name);
          return (
            <Figure key={name} name={name} note={best ? "at the best snapshot" : "last"}>
              {formatNumber((best ? run.best : run.metrics)[name] ?? NaN)}
            </Figure>
          );
        })}
        {plan && <Figure name="Parameters">{formatCount(plan.parameterCount)}</Figure>}
      </dl>
      {plan && (
        <progress aria-label="Steps done" value={Number(run.step)} max={Number(plan.totalSteps)} />
      )}
    </div>
  );
}
