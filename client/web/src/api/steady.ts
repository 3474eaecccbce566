import type { UseQueryResult } from "@tanstack/react-query";
import { useState } from "react";

/** Keeps a query's error while it is tried again, so that what shows the error does not flicker. */
export function useSteady<Data>({
  data,
  error,
  isFetching,
  errorUpdateCount,
}: UseQueryResult<Data>) {
  const [last, setLast] = useState(error);
  const steady = isFetching && errorUpdateCount > 0 ? last : error;
  if (steady !== last) setLast(steady);
  return { data, error: steady };
}
