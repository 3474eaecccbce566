import type { ReactNode } from "react";

interface Props {
  name: string;
  note?: string;
  children: ReactNode;
}

/** One entry of a `dl` of headline numbers. */
export const Figure = ({ name, note, children }: Props) => (
  <div>
    <dt className="clipped">{name}</dt>
    <dd>
      {children} <small>{note}</small>
    </dd>
  </div>
);
