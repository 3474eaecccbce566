import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { Problem } from "./notices.tsx";

export interface Fields {
  text: (name: string) => string;
  flag: (name: string) => boolean;
}

interface Props {
  label: string;
  title: string;
  /** The label of the button that does it, if not the same. */
  confirm?: string;
  className?: string;
  perform: (fields: Fields) => Promise<unknown>;
  children: ReactNode;
}

function Dialog({
  label,
  title,
  confirm,
  perform,
  children,
  close,
}: Props & { close: () => void }) {
  const action = useMutation({
    mutationFn: (form: FormData) =>
      perform({ text: (name) => form.get(name) as string, flag: (name) => form.has(name) }),
    onSuccess: close,
  });
  return (
    <dialog
      aria-label={title}
      onClose={close}
      ref={(dialog) => {
        if (dialog && !dialog.open) dialog.showModal();
      }}
    >
      <form
        onSubmit={(event) => {
          event.preventDefault();
          action.mutate(new FormData(event.currentTarget));
        }}
      >
        <h2>{title}</h2>
        {children}
        <Problem error={action.error} />
        <footer>
          <button type="button" onClick={close}>
            Cancel
          </button>
          <button className="primary" disabled={action.isPending}>
            {confirm ?? label}
          </button>
        </footer>
      </form>
    </dialog>
  );
}

/** A button that asks first. Its dialog stays open, with the reason, if the server refuses. */
export function Action(props: Props) {
  const [open, setOpen] = useState(false);
  return (
    <>
      <button className={props.className} onClick={() => setOpen(true)}>
        {props.label}
      </button>
      {open && <Dialog {...props} close={() => setOpen(false)} />}
    </>
  );
}
