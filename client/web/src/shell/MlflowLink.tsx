import { useQuery } from "@tanstack/react-query";
import { Redirect } from "wouter";
import { server } from "../api/client.ts";
import { Pending } from "../parts/notices.tsx";
import { runPath } from "./address.ts";

/** What MLflow's client prints at the end of a run: `/#/experiments/1/runs/7`, and its parent. */
export const MLFLOW_LINK = /^#\/experiments\/(\d+)(?:\/runs\/(\d+))?/;

/** Goes on to the run, or to the list of the experiment's runs. */
export function MlflowLink({ hash }: { hash: string }) {
  const [, experiment = "0", run] = MLFLOW_LINK.exec(hash) ?? [];
  const { data, error } = useQuery({
    queryKey: ["experiment", experiment],
    queryFn: () => server.listExperiments({ only: { case: "id", value: BigInt(experiment) } }),
    enabled: !run,
  });
  if (run) return <Redirect to={runPath(run)} replace />;
  if (!data) return <Pending error={error} />;
  const where = `experiment = "${data.experiments[0]?.name.replace(/["\\]/g, "\\$&") ?? ""}"`;
  return <Redirect to={`/?where=${encodeURIComponent(where)}`} replace />;
}
