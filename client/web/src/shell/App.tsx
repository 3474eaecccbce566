import { Code } from "@connectrpc/connect";
import { useQuery } from "@tanstack/react-query";
import { Link, Route, Switch } from "wouter";
import { useLocationProperty } from "wouter/use-browser-location";
import { hasCode, isOutage, messageOf, POLL, server } from "../api/client.ts";
import { useSteady } from "../api/steady.ts";
import { ComparePage } from "../compare/ComparePage.tsx";
import { ListPage } from "../list/ListPage.tsx";
import { Empty } from "../parts/notices.tsx";
import { RunPage } from "../run/RunPage.tsx";
import { SweepList } from "../sweep/SweepList.tsx";
import { SweepPage } from "../sweep/SweepPage.tsx";
import { formatCount } from "../text/format.ts";
import { MLFLOW_LINK, MlflowLink } from "./MlflowLink.tsx";
import { switchTheme, useTheme } from "./theme.ts";

function adviceOn(error: Error) {
  if (hasCode(error, Code.Unavailable)) {
    return "The server is not running. Start it with “reprise server start”, and this page goes on.";
  }
  if (hasCode(error, Code.Unauthenticated)) {
    return "This link is out of date. Open the one that “reprise ui” printed last.";
  }
  if (isOutage(error)) return "The dashboard is closed. Run “reprise ui”, and open its link.";
  return messageOf(error);
}

export function App() {
  const theme = useTheme();
  const hash = useLocationProperty(() => location.hash);
  const { data: status, error } = useSteady(
    useQuery({
      queryKey: ["server"],
      queryFn: () => server.getServer({}),
      refetchInterval: POLL.calm,
    }),
  );
  return (
    <>
      <header className="top">
        <Link href="/" className="brand">
          <img src="/icon.svg" alt="" /> Reprise
        </Link>
        <nav>
          <Link href="/">Runs</Link>
          <Link href="/sweeps">Sweeps</Link>
        </nav>
        {status && !error && (
          <span className="muted">
            {formatCount(status.runningRuns)} running · {formatCount(status.queuedRuns)} queued
          </span>
        )}
        <button className="quiet" onClick={switchTheme}>
          {theme === "dark" ? "Light theme" : "Dark theme"}
        </button>
      </header>
      {error && (
        <div className="banner" role="alert">
          {adviceOn(error)}
        </div>
      )}
      <Switch>
        <Route path="/">{MLFLOW_LINK.test(hash) ? <MlflowLink hash={hash} /> : <ListPage />}</Route>
        <Route path="/runs/:id">{({ id }) => <RunPage key={id} id={id} />}</Route>
        <Route path="/sweeps" component={SweepList} />
        <Route path="/sweeps/:id">{({ id }) => <SweepPage key={id} id={id} />}</Route>
        <Route path="/compare" component={ComparePage} />
        <Route>
          <title>Reprise</title>
          <Empty title="There is no such page">
            <Link href="/">See all runs</Link>
          </Empty>
        </Route>
      </Switch>
    </>
  );
}
