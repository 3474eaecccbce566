import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Link } from "wouter";
import { isOutage, messageOf, POLL, server } from "../api/client.ts";
import { useSteady } from "../api/steady.ts";
import { Overlay } from "../charts/Overlay.tsx";
import { Empty, Pending } from "../parts/notices.tsx";
import { Tabs } from "../parts/Tabs.tsx";
import { selecting, useAddress } from "../shell/address.ts";
import { plural } from "../text/format.ts";
import { Differences } from "./Differences.tsx";
import { Parallel } from "./Parallel.tsx";

function Comparison({ runs }: { runs: string[] }) {
  const allSettings = useAddress().flag("all");
  const { data, error } = useSteady(
    useQuery({
      queryKey: ["compare", runs, allSettings],
      queryFn: () => server.compareRuns({ runs, allSettings }),
      placeholderData: keepPreviousData,
      refetchInterval: POLL.calm,
    }),
  );
  if (error && !isOutage(error)) {
    return (
      <Empty title="These runs cannot be compared">
        <p>{messageOf(error)}</p>
        <Link href="/">Choose runs again</Link>
      </Empty>
    );
  }
  if (!data) return <Pending error={error} />;
  const ids = data.rows.map((row) => String(row.id));
  return (
    <>
      <header className="headline">
        <h1>Comparing {plural(ids.length, "run")}</h1>
        <Link className="button" href={`/?${selecting(ids)}`}>
          Change the selection
        </Link>
      </header>
      <Tabs
        panels={{
          curves: <Overlay ids={ids} />,
          differences: <Differences comparison={data} />,
          "parallel coordinates": <Parallel comparison={data} />,
        }}
      />
    </>
  );
}

export function ComparePage() {
  const runs = [...new Set(useAddress().list("run"))];
  return (
    <main>
      <title>Compare · Reprise</title>
      {runs.length > 0 ? (
        <Comparison runs={runs} />
      ) : (
        <Empty title="Nothing to compare">
          <Link href="/">Select runs in the list</Link>
        </Empty>
      )}
    </main>
  );
}
