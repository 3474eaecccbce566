export const State = ({ name }: { name: string }) => (
  <span className="state" data-state={name}>
    {name}
  </span>
);

export const Swatch = ({ color }: { color: string | undefined }) => (
  <span className="swatch" style={{ background: color }} />
);

export const Tags = ({ tags }: { tags: string[] }) =>
  tags.map((tag, i) => (
    <span className="tag" key={i}>
      {tag}
    </span>
  ));
