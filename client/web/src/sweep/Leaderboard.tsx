import { isFieldSet } from "@bufbuild/protobuf";
import { Link } from "wouter";
import { type Sweep, type Trial, TrialSchema } from "../api/types.ts";
import { State } from "../parts/badges.tsx";
import { runPath } from "../shell/address.ts";
import { formatCount, formatNumber } from "../text/format.ts";
import { trialState } from "./text.ts";

export function Leaderboard({ sweep, trials }: { sweep: Sweep; trials: Trial[] }) {
  const { metric, parameters = [], asha } = sweep.plan ?? {};
  return (
    <div className="card sheet">
      <table>
        <thead>
          <tr>
            <th className="end">Rank</th>
            <th>Trial</th>
            <th>State</th>
            <th className="end">{metric}</th>
            {parameters.map(({ key }) => (
              <th key={key}>{key}</th>
            ))}
            <th className="end">Step</th>
            {asha && <th>At each rung</th>}
          </tr>
        </thead>
        <tbody>
          {trials.map((trial) => (
            <tr key={trial.runId}>
              <td className="end">{trial.rank > 0 && formatCount(trial.rank)}</td>
              <td>
                <Link href={runPath(trial.runId)}>trial {trial.number}</Link>{" "}
                <span className="muted">#{trial.runId}</span>
              </td>
              <td>
                <State name={trialState(trial)} />
              </td>
              <td className="end">
                {isFieldSet(trial, TrialSchema.field.value) && formatNumber(trial.value)}
              </td>
              {trial.values.map(({ value }, i) => (
                <td key={i}>{value.value}</td>
              ))}
              <td className="end">{formatCount(trial.step)}</td>
              {asha && (
                <td className="muted">
                  {trial.rungValues.map((value) => formatNumber(value)).join(" → ")}
                </td>
              )}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
