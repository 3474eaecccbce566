import { type KeyboardEvent, useState } from "react";
import type { Key } from "../api/types.ts";
import { keysMatching } from "../parts/KeyPicker.tsx";

const EXAMPLE = 'val/accuracy > 0.9 and (optimizer.lr < 1e-2 or tag = "baseline")';
const PLAIN_KEY = /^[\w./[\]-]+$/;

/** The unfinished word at the end, if it stands where a key may. */
function keyBegunIn(text: string) {
  const inQuotes = /["'`]/.test(text.replace(/"[^"]*"|'[^']*'|`[^`]*`/g, ""));
  return inQuotes ? undefined : /(?:^|\(|\b(?:and|or|not)\s)\s*([\w./[\]-]+)$/i.exec(text)?.[1];
}

interface Props {
  filter: string;
  keys: Key[];
  onApply: (filter: string) => void;
}

/** Enter applies the filter, which the server alone parses. Tab completes a key. */
export function FilterBox({ filter, keys, onApply }: Props) {
  const [draft, setDraft] = useState<{ text: string; of: string }>();
  const [active, setActive] = useState<number>();
  const [typing, setTyping] = useState(false);
  // A draft lapses when the filter changes under it, as with the Back button.
  const text = draft?.of === filter ? draft.text : filter;
  const begun = (typing && keyBegunIn(text)) || "";
  const matches = begun ? keysMatching(keys, begun) : [];
  const offers = matches.sort((a, b) => a.name.length - b.name.length).slice(0, 8);

  function edit(next: string) {
    setDraft({ text: next, of: filter });
    setActive(undefined);
    setTyping(true);
  }
  function apply(next: string) {
    setDraft(undefined);
    setTyping(false);
    onApply(next.trim());
  }
  const complete = (name: string) =>
    edit(`${text.slice(0, -begun.length)}${PLAIN_KEY.test(name) ? name : `\`${name}\``} `);

  function onKeyDown(event: KeyboardEvent) {
    const offer = offers[active ?? 0];
    const accepts = event.key === "Tab" || (event.key === "Enter" && active !== undefined);
    if (offer && accepts) complete(offer.name);
    else if (offer && event.key === "ArrowDown") setActive(((active ?? -1) + 1) % offers.length);
    else if (offer && event.key === "ArrowUp") setActive((active || offers.length) - 1);
    else if (offer && event.key === "Escape") setTyping(false);
    else if (event.key === "Enter") apply(text);
    else return;
    event.preventDefault();
  }

  return (
    <div className="filter">
      <input
        type="search"
        role="combobox"
        aria-label="Filter"
        aria-expanded={offers.length > 0}
        placeholder={`Filter, such as ${EXAMPLE}`}
        spellCheck={false}
        autoComplete="off"
        value={text}
        onChange={({ target }) => (target.value ? edit(target.value) : apply(""))}
        onKeyDown={onKeyDown}
        onBlur={() => setTyping(false)}
      />
      {offers.length > 0 && (
        <div className="offers" role="listbox">
          {offers.map(({ name, kind }, i) => (
            <div
              role="option"
              key={name}
              aria-selected={i === active}
              onMouseDown={(event) => {
                event.preventDefault();
                complete(name);
              }}
            >
              <span className="clipped">{name}</span> <small>{kind}</small>
            </div>
          ))}
        </div>
      )}
    </div>
  );
}
