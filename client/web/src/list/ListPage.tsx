import { Link } from "wouter";
import { isOutage } from "../api/client.ts";
import { useKeys } from "../api/runs.ts";
import { useSteady } from "../api/steady.ts";
import { type Key, Key_Kind } from "../api/types.ts";
import { Controls } from "../charts/Controls.tsx";
import { Delete, Restore } from "../parts/deletion.tsx";
import { KeyPicker } from "../parts/KeyPicker.tsx";
import { Empty, Pending, Problem } from "../parts/notices.tsx";
import { selecting, useAddress } from "../shell/address.ts";
import { plural } from "../text/format.ts";
import { headline } from "../text/metrics.ts";
import { FilterBox } from "./FilterBox.tsx";
import { Glance } from "./Glance.tsx";
import { type ListQuery, useFirstPage } from "./rows.ts";
import { Table } from "./Table.tsx";

const FIXED_COLUMNS = ["id", "name"];
/** How many of the first rows have their curves shown while none is selected. */
const CHARTED = 5;

function usualColumns(keys: Key[]) {
  const metrics = keys.filter((key) => key.kind === Key_Kind.METRIC).map((key) => key.name);
  const rate = keys.some((key) => key.name === "optimizer.lr") ? ["optimizer.lr"] : [];
  return ["state", "step", ...headline(metrics, 3), ...rate, "duration", "tag", "created"];
}

function NoRuns({ query }: { query: ListQuery }) {
  if (query.filter) return <Empty title="No run matches this filter" />;
  if (query.deleted) return <Empty title="No deleted runs" />;
  return (
    <Empty title="No runs yet">
      Submit one, and it appears here as it trains.
      <pre className="card">reprise submit examples/quickstart.yaml</pre>
    </Empty>
  );
}

export function ListPage() {
  const address = useAddress();
  const keys = useKeys();
  const known = keys.data ?? [];
  const columns = address.flag("column") ? address.list("column") : usualColumns(known);
  const query: ListQuery = {
    filter: address.text("where"),
    orderBy: address.text("sort"),
    descending: address.flag("desc"),
    deleted: address.flag("deleted"),
    columns: [...FIXED_COLUMNS, ...columns],
  };
  const { data: first, error } = useSteady(useFirstPage(query, keys.data !== undefined));
  const refused = error && !isOutage(error);
  const selected = address.list("run");
  const top = first?.rows.slice(0, CHARTED).map((row) => String(row.id)) ?? [];
  const showsCurves = !address.flag("plain") && !first?.query.deleted && top.length > 0 && !refused;
  const charted = !showsCurves ? [] : selected.length > 0 ? selected : top;

  const unselect = (id: string) =>
    address.set({
      run: new URLSearchParams(location.search).getAll("run").filter((x) => x !== id),
    });
  // Up, then down, then back to the newest first.
  function sortBy(key: string) {
    const again = key === query.orderBy;
    const changes = { sort: !(again && query.descending) && key, desc: again && !query.descending };
    address.set(changes, { step: true });
  }

  return (
    <main className="list">
      <title>Runs · Reprise</title>
      <div className="toolbar">
        <FilterBox
          filter={query.filter}
          keys={known}
          onApply={(where) => address.set({ where }, { step: true })}
        />
        <KeyPicker
          label="Columns"
          keys={known.filter((key) => !FIXED_COLUMNS.includes(key.name))}
          chosen={columns}
          onChange={(column) => address.set({ column })}
        />
        <button
          aria-pressed={!address.flag("plain")}
          onClick={() => address.set({ plain: !address.flag("plain") })}
        >
          Curves
        </button>
        <button
          aria-pressed={query.deleted}
          onClick={() => address.set({ deleted: !query.deleted, run: [] }, { step: true })}
        >
          Deleted
        </button>
      </div>
      {refused && <Problem error={error} />}
      {!refused && !first && <Pending error={error ?? keys.error} />}
      {!refused && first?.rows.length === 0 && <NoRuns query={first.query} />}
      {showsCurves && <Glance ids={charted} columns={columns} />}
      {!refused && first && first.rows.length > 0 && (
        <>
          <div className="toolbar">
            <strong role="status">
              {plural(Number(first.totalSize), query.deleted ? "deleted run" : "run")}
            </strong>
            {selected.length === 0 ? (
              !query.deleted && <span className="muted">Select runs to compare them</span>
            ) : (
              <>
                <span className="muted">{selected.length} selected</span>
                {query.deleted ? (
                  <Restore ids={selected} onEach={unselect} />
                ) : (
                  <>
                    <Link className="button primary" href={`/compare?${selecting(selected)}`}>
                      Compare
                    </Link>
                    <Delete ids={selected} onEach={unselect} />
                  </>
                )}
              </>
            )}
            {showsCurves && <Controls />}
          </div>
          <Table
            // Another list starts at its top.
            key={JSON.stringify({ ...first.query, columns: [] })}
            first={first}
            selected={selected}
            charted={charted}
            onSelect={(run) => address.set({ run })}
            onSort={sortBy}
          />
        </>
      )}
    </main>
  );
}
