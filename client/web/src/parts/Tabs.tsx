import type { ReactElement } from "react";
import { useAddress } from "../shell/address.ts";

/** Shows the panel that the URL names, or the first. A panel that is `false` has no tab. */
export function Tabs({ panels }: { panels: Record<string, ReactElement | false | undefined> }) {
  const address = useAddress();
  const names = Object.keys(panels).filter((name) => panels[name]);
  const open = names.find((name) => name === address.text("tab")) ?? names[0] ?? "";
  return (
    <>
      <div className="tabs" role="tablist">
        {names.map((name) => (
          <button
            key={name}
            role="tab"
            aria-selected={name === open}
            onClick={() => address.set({ tab: name !== names[0] && name }, { step: true })}
          >
            {name.charAt(0).toUpperCase() + name.slice(1)}
          </button>
        ))}
      </div>
      <section role="tabpanel">{panels[open]}</section>
    </>
  );
}
