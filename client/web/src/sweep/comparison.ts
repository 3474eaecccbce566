import { create } from "@bufbuild/protobuf";
import { CompareRunsResponseSchema, Key_Kind, type Sweep, type Trial } from "../api/types.ts";

/** The trials as a comparison of runs, with the keys that the sweep varies and its metric. */
export const comparisonOf = ({ plan }: Sweep, trials: Trial[]) =>
  create(CompareRunsResponseSchema, {
    columns: [
      { name: "name", kind: Key_Kind.RUN },
      { name: plan?.metric, kind: Key_Kind.METRIC },
      ...(plan?.parameters ?? []).map(({ key }) => ({ name: key, kind: Key_Kind.SETTING })),
    ],
    rows: trials.map(({ runId, number, rank, value, values }) => ({
      id: runId,
      cells: [
        { value: { case: "text" as const, value: `trial ${number}` } },
        rank > 0 ? { value: { case: "number" as const, value } } : {},
        ...values,
      ],
    })),
  });
