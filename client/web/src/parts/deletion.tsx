import { server } from "../api/client.ts";
import { plural } from "../text/format.ts";
import { Action } from "./Action.tsx";

interface Props {
  ids: string[];
  /** Told of each run as it is done, since a later one may be refused. */
  onEach?: (id: string) => void;
}

const describe = (ids: string[]) =>
  ids.length === 1 ? `run ${ids.join()}` : plural(ids.length, "run");

async function applyTo(
  { ids, onEach }: Props,
  call: (request: { run: string }) => Promise<unknown>,
) {
  for (const run of ids) {
    await call({ run });
    onEach?.(run);
  }
}

export const Delete = (props: Props) => (
  <Action
    label="Delete"
    title={`Delete ${describe(props.ids)}?`}
    perform={() => applyTo(props, server.deleteRun)}
  >
    {/* A filter may be hiding some of a selection. */}
    {props.ids.length > 1 && <p className="muted">#{props.ids.join(", #")}</p>}
    <p>
      A deleted run can be restored until <code>reprise gc</code> removes it for good.
    </p>
  </Action>
);

export const Restore = (props: Props) => (
  <Action
    label="Restore"
    title={`Restore ${describe(props.ids)}?`}
    perform={() => applyTo(props, server.restoreRun)}
  >
    <p>A restored run is back in the list, with its history and snapshots.</p>
  </Action>
);
