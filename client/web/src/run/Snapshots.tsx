import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { allPages, POLL, server } from "../api/client.ts";
import { revisionOf } from "../api/runs.ts";
import type { Run, SnapshotInfo } from "../api/types.ts";
import { Tags } from "../parts/badges.tsx";
import { Empty, Pending, Problem } from "../parts/notices.tsx";
import { Sheet } from "../parts/Sheet.tsx";
import { formatBytes, formatCount, formatNumber, formatTime } from "../text/format.ts";
import { headline } from "../text/metrics.ts";

const ROLES = ["latest", "best", "pinned", "superseded"] as const;

/** Newest first. */
export const useSnapshots = (run: Run) =>
  useQuery({
    queryKey: ["snapshots", revisionOf(run)],
    queryFn: async () => {
      const list = await allPages((page) => server.listSnapshots({ run: String(run.id), ...page }));
      return list.pages.flatMap((page) => page.snapshots).reverse();
    },
    placeholderData: keepPreviousData,
    refetchInterval: POLL.calm,
  });

export function Snapshots({ run }: { run: Run }) {
  const { data: snapshots, error } = useSnapshots(run);
  const pin = useMutation({
    mutationFn: ({ summary, pinned }: SnapshotInfo) =>
      server.pinSnapshot({
        run: String(run.id),
        checkpoint: String(summary?.step),
        pinned: !pinned,
      }),
  });
  if (!snapshots) return <Pending error={error} />;
  if (snapshots.length === 0) {
    return (
      <Empty title="No snapshots yet">
        One is stored as often as the spec’s checkpoint section says, at a stop and at the end.
      </Empty>
    );
  }
  const metrics = headline(
    snapshots.flatMap(({ summary }) => Object.keys(summary?.metrics ?? {})),
    4,
  );
  return (
    <>
      <Problem error={pin.error} />
      <Sheet columns={["Step", "Epoch", ...metrics, "Size", "Stored", "", ""]}>
        {snapshots.map((snapshot) => {
          const { step = 0n, epoch = 0n, metrics: values = {} } = snapshot.summary ?? {};
          return (
            <tr key={snapshot.id}>
              <td>{formatCount(step)}</td>
              <td>{formatCount(epoch)}</td>
              {metrics.map((name) => (
                <td key={name}>{values[name] !== undefined && formatNumber(values[name])}</td>
              ))}
              <td>{formatBytes(snapshot.size)}</td>
              <td>{formatTime(snapshot.createTimeMs)}</td>
              <td>
                <Tags tags={ROLES.filter((role) => snapshot[role])} />
              </td>
              <td className="end">
                <button
                  className="quiet"
                  title="A pinned snapshot is never pruned"
                  onClick={() => pin.mutate(snapshot)}
                >
                  {snapshot.pinned ? "Unpin" : "Pin"}
                </button>
              </td>
            </tr>
          );
        })}
      </Sheet>
    </>
  );
}
