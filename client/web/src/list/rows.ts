import { keepPreviousData, queryOptions, useQueries, useQuery } from "@tanstack/react-query";
import { POLL, server } from "../api/client.ts";
import { MOST_COMPARED } from "../api/runs.ts";
import { useSettled } from "../parts/hooks.ts";

/** So that the first page is as much as can be selected at once. */
const PAGE = MOST_COMPARED;

export interface ListQuery {
  filter: string;
  orderBy: string;
  descending: boolean;
  deleted: boolean;
  columns: string[];
}

const pageQuery = (query: ListQuery, page: number) =>
  queryOptions({
    queryKey: ["list", query, page],
    queryFn: async () => ({
      query,
      ...(await server.listRuns({
        ...query,
        pageSize: PAGE,
        skip: BigInt(page * PAGE),
        count: page === 0,
      })),
    }),
    refetchInterval: POLL.calm,
  });

/** The first rows, the columns and the count. The last answer stays until the next has come. */
export const useFirstPage = (query: ListQuery, enabled: boolean) =>
  useQuery({ ...pageQuery(query, 0), enabled, placeholderData: keepPreviousData });

export type FirstPage = NonNullable<ReturnType<typeof useFirstPage>["data"]>;

/** Reads the pages around a row once scrolling slows, and gives any row that has come. */
export function useRowsAround(first: FirstPage, index: number) {
  const middle = useSettled(Math.round(index / PAGE), 40);
  const pages = [middle - 1, middle, middle + 1].filter(
    (page) => page > 0 && page * PAGE < first.totalSize,
  );
  const results = useQueries({ queries: pages.map((page) => pageQuery(first.query, page)) });
  return (row: number) => {
    const page = row < PAGE ? first : results[pages.indexOf(Math.floor(row / PAGE))]?.data;
    return page?.rows[row % PAGE];
  };
}
