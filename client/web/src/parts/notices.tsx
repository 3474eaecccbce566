import type { ReactNode } from "react";
import { isOutage, messageOf } from "../api/client.ts";

/** Stands where there is nothing to show, and says what to do. */
export function Empty({ title, children }: { title: string; children?: ReactNode }) {
  return (
    <div className="empty">
      <h2>{title}</h2>
      {children}
    </div>
  );
}

/** The server's own words, whose carets need a fixed width. */
export function Problem({ error }: { error: Error | null }) {
  return (
    error && (
      <pre className="problem" role="alert">
        {messageOf(error)}
      </pre>
    )
  );
}

/** Stands in for data that has not come. */
export function Pending({ error }: { error: Error | null }) {
  if (error && !isOutage(error)) return <Problem error={error} />;
  return <div className="empty pending">{error ? "Waiting for the server…" : "Loading…"}</div>;
}
