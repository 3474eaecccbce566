import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { gateway } from "../api/client.ts";
import { revisionOf } from "../api/runs.ts";
import type { Run } from "../api/types.ts";
import { Empty, Pending } from "../parts/notices.tsx";
import { Sheet } from "../parts/Sheet.tsx";

export function Spec({ run }: { run: Run }) {
  const { data, error } = useQuery({
    queryKey: ["spec", revisionOf(run)],
    queryFn: () => gateway.printSpec({ spec: run.spec }),
    placeholderData: keepPreviousData,
  });
  const copy = useMutation({ mutationFn: (text: string) => navigator.clipboard.writeText(text) });
  if (!data) return <Pending error={error} />;
  return (
    <div className="card spec">
      <button onClick={() => copy.mutate(data.yaml)}>{copy.isSuccess ? "Copied" : "Copy"}</button>
      <pre>
        {/* Splitting on a group leaves the keys at the odd places. */}
        {data.yaml.split(/(\w+:)(?=\s)/).map((part, i) => (i % 2 ? <b key={i}>{part}</b> : part))}
      </pre>
    </div>
  );
}

/** The parameters that a run trained elsewhere has in place of a spec, or its keyed tags. */
export function Pairs({ pairs, none = "" }: { pairs: Record<string, string>; none?: string }) {
  const names = Object.keys(pairs).sort();
  if (names.length === 0) return <Empty title={none} />;
  return (
    <Sheet>
      {names.map((name) => (
        <tr key={name}>
          <th scope="row">{name}</th>
          <td className="wrapped">{pairs[name]}</td>
        </tr>
      ))}
    </Sheet>
  );
}
