import { useId, useState } from "react";
import { type Key, Key_Kind } from "../api/types.ts";
import { toggled } from "../shell/address.ts";

const MOST_SHOWN = 200;

interface Props {
  label: string;
  keys: Key[];
  chosen: string[];
  /** An empty list stands for the default. */
  onChange: (chosen: string[]) => void;
}

/** The keys that hold this text, and for a metric also its `last.`, `min.` and the like. */
export function keysMatching(keys: Key[], text: string) {
  const prefix = /^(best|last|min|max)\./.exec(text)?.[0] ?? "";
  const wanted = text.slice(prefix.length).toLowerCase();
  return keys
    .filter((key) => key.name.toLowerCase().includes(wanted))
    .filter((key) => !prefix || key.kind === Key_Kind.METRIC)
    .map((key) => ({ name: prefix + key.name, kind: Key_Kind[key.kind].toLowerCase() }));
}

function Choices({ keys, chosen, onChange }: Props) {
  const [search, setSearch] = useState("");
  // What was chosen on opening comes first, and no row moves under the pointer afterwards.
  const [first] = useState(chosen);
  const found = keysMatching(keys, search);
  const kinds = new Map(found.map(({ name, kind }) => [name, kind]));
  const names = [...new Set([...(search ? [] : first), ...kinds.keys()])];
  return (
    <>
      <input
        type="search"
        aria-label="Find a key"
        placeholder="Find a key"
        value={search}
        onChange={(event) => setSearch(event.target.value)}
        autoFocus
      />
      <div className="choices">
        {names.slice(0, MOST_SHOWN).map((name) => (
          <label key={name}>
            <input
              type="checkbox"
              checked={chosen.includes(name)}
              onChange={() => onChange(toggled(chosen, name))}
            />
            <span className="clipped">{name}</span>
            <small>{kinds.get(name)}</small>
          </label>
        ))}
        {names.length === 0 && <p className="muted">No key has that in its name.</p>}
        {names.length > MOST_SHOWN && <p className="muted">Type to find the others.</p>}
      </div>
      <button className="quiet" onClick={() => onChange([])}>
        Reset
      </button>
    </>
  );
}

export function KeyPicker(props: Props) {
  const id = useId();
  const [open, setOpen] = useState(false);
  return (
    <>
      <button popoverTarget={id}>{props.label}</button>
      <div
        id={id}
        className="picker"
        popover="auto"
        onToggle={(event) => setOpen(event.newState === "open")}
      >
        {open && <Choices {...props} />}
      </div>
    </>
  );
}
