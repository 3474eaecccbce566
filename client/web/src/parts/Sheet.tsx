import type { ReactNode } from "react";

/** A table in a card. Its children are the rows. */
export const Sheet = ({ columns, children }: { columns?: string[]; children: ReactNode }) => (
  <div className="card sheet">
    <table>
      {columns && (
        <thead>
          <tr>
            {columns.map((name, i) => (
              <th key={i}>{name}</th>
            ))}
          </tr>
        </thead>
      )}
      <tbody>{children}</tbody>
    </table>
  </div>
);
