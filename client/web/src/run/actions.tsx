import { useLocation } from "wouter";
import { gateway, server } from "../api/client.ts";
import { type Run, RunState } from "../api/types.ts";
import { Action, type Fields } from "../parts/Action.tsx";
import { runPath } from "../shell/address.ts";
import { formatCount } from "../text/format.ts";
import { useSnapshots } from "./Snapshots.tsx";

const linesOf = (text: string) => text.split("\n").flatMap((line) => line.trim() || []);

const continuation = (run: Run, fields: Fields) => ({
  run: String(run.id),
  checkpoint: fields.text("checkpoint"),
});

/** The snapshot and the overrides, which a resume and a fork both take. */
function Continuation({ run, example, given }: { run: Run; example: string; given?: string }) {
  const steps = new Set(useSnapshots(run).data?.map(({ summary }) => summary?.step ?? 0n));
  return (
    <>
      <label>
        From the snapshot
        <select name="checkpoint">
          <option value="">latest</option>
          {run.bestStep > 0 && <option value="best">best</option>}
          {[...steps].map((step) => (
            <option key={step} value={String(step)}>
              at step {formatCount(step)}
            </option>
          ))}
        </select>
      </label>
      <label>
        Changes to the spec, a key=value on each line
        <textarea
          name="overrides"
          className="code"
          rows={3}
          spellCheck={false}
          placeholder={example}
          defaultValue={given}
        />
      </label>
    </>
  );
}

export const Stop = ({ run }: { run: Run }) => (
  <Action
    label="Stop"
    title={`Stop run ${run.id}?`}
    perform={(fields) => server.stopRun({ run: String(run.id), now: fields.flag("now") })}
  >
    <p>It stores a snapshot at the next step, from which it can be resumed exactly.</p>
    <label className="check">
      <input type="checkbox" name="now" /> At once, without a snapshot
    </label>
  </Action>
);

export function Resume({ run }: { run: Run }) {
  const finished = run.state === RunState.SUCCEEDED;
  const { steps = 0n, epochs = 0n } = run.spec?.train ?? {};
  const longer = steps > 0 ? `train.steps=${2n * steps}` : `train.epochs=${2n * epochs}`;
  const label = finished ? "Extend" : "Resume";
  return (
    <Action
      label={label}
      title={`${label} run ${run.id}`}
      className={finished ? "" : "primary"}
      perform={(fields) =>
        gateway.resume({
          resume: continuation(run, fields),
          overrides: linesOf(fields.text("overrides")),
        })
      }
    >
      <Continuation run={run} example={longer} given={finished ? longer : ""} />
    </Action>
  );
}

export function Fork({ run }: { run: Run }) {
  const [, navigate] = useLocation();
  async function perform(fields: Fields) {
    const { id } = await gateway.fork({
      fork: {
        ...continuation(run, fields),
        keepState: fields.flag("keep"),
        requestId: crypto.randomUUID(),
      },
      overrides: linesOf(fields.text("overrides")),
    });
    navigate(runPath(id));
  }
  return (
    <Action label="Fork" title={`Fork run ${run.id}`} perform={perform}>
      <Continuation run={run} example={"optimizer.lr=1e-4\ntrain.epochs=5"} />
      <label className="check">
        <input type="checkbox" name="keep" /> Carry on the optimizer, the schedule and the step
      </label>
    </Action>
  );
}

export function Edit({ run }: { run: Run }) {
  function perform(fields: Fields) {
    const tags = linesOf(fields.text("tags"));
    return server.updateRun({
      run: String(run.id),
      name: fields.text("name"),
      notes: fields.text("notes"),
      addTags: tags.filter((tag) => !run.tags.includes(tag)),
      removeTags: run.tags.filter((tag) => !tags.includes(tag)),
    });
  }
  return (
    <Action label="Edit" title={`Edit run ${run.id}`} confirm="Save" perform={perform}>
      <label>
        Name <input name="name" defaultValue={run.name} required />
      </label>
      <label>
        Tags, one on each line <textarea name="tags" rows={2} defaultValue={run.tags.join("\n")} />
      </label>
      <label>
        Notes <textarea name="notes" rows={4} defaultValue={run.notes} />
      </label>
    </Action>
  );
}
