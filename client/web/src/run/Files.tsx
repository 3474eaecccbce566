import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { Fragment, useState } from "react";
import { allPages, fetchFile, POLL, server } from "../api/client.ts";
import type { Run } from "../api/types.ts";
import { Empty, Pending, Problem } from "../parts/notices.tsx";
import { Sheet } from "../parts/Sheet.tsx";
import { useAddress } from "../shell/address.ts";
import { formatBytes, formatCount, formatTime } from "../text/format.ts";

const ROWS_AT_ONCE = 1000;

const nameOf = (path: string) => path.slice(path.lastIndexOf("/") + 1);

/** Saves a file, and never shows it: it may be a page with scripts. */
async function download(run: string, path: string) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await fetchFile(run, path));
  link.download = nameOf(path);
  link.click();
  URL.revokeObjectURL(link.href);
}

export function Files({ run }: { run: Run }) {
  const id = String(run.id);
  const address = useAddress();
  const folder = address.text("folder");
  const open = (path: string) => address.set({ folder: path }, { step: true });
  const [rows, setRows] = useState(ROWS_AT_ONCE);
  const { data: files, error } = useQuery({
    queryKey: ["files", id, folder],
    queryFn: async () => {
      const list = await allPages((page) => server.listFiles({ run: id, path: folder, ...page }));
      return list.pages.flatMap((page) => page.files);
    },
    placeholderData: keepPreviousData,
    refetchInterval: POLL.calm,
  });
  const save = useMutation({ mutationFn: (path: string) => download(id, path) });
  if (!files) return <Pending error={error} />;
  if (files.length === 0 && !folder) return <Empty title="This run has no files" />;
  const names = folder.split("/");
  return (
    <>
      <Problem error={save.error} />
      {folder && (
        <p>
          <button className="quiet" onClick={() => open("")}>
            All files
          </button>
          {names.map((name, i) => (
            <Fragment key={i}>
              /
              <button className="quiet" onClick={() => open(names.slice(0, i + 1).join("/"))}>
                {name}
              </button>
            </Fragment>
          ))}
        </p>
      )}
      <Sheet columns={["Name", "Size", "Stored", ""]}>
        {files.slice(0, rows).map((file) => (
          <tr key={file.path}>
            <td className="wrapped">{nameOf(file.path) + (file.folder ? "/" : "")}</td>
            <td>{!file.folder && formatBytes(file.size)}</td>
            <td>{!file.folder && formatTime(file.createTimeMs)}</td>
            <td className="end">
              <button
                className="quiet"
                onClick={() => (file.folder ? open(file.path) : save.mutate(file.path))}
              >
                {file.folder ? "Open" : "Download"}
              </button>
            </td>
          </tr>
        ))}
      </Sheet>
      {files.length > rows && (
        <button onClick={() => setRows(rows + ROWS_AT_ONCE)}>
          Show more of {formatCount(files.length)}
        </button>
      )}
    </>
  );
}
