import { useSearchParams } from "wouter";

type Value = string | string[] | boolean;

/** The view's settings, which live in the URL's query. Empty and false values are left out. */
export function useAddress() {
  const [params, setParams] = useSearchParams();
  return {
    text: (name: string) => params.get(name) ?? "",
    flag: (name: string) => params.has(name),
    list: (name: string) => params.getAll(name),
    /** A step is a change that the Back button undoes. */
    set: (changes: Record<string, Value>, { step = false } = {}) => {
      const next = new URLSearchParams(location.search);
      for (const [name, value] of Object.entries(changes)) {
        next.delete(name);
        for (const item of [value].flat()) if (item) next.append(name, item === true ? "1" : item);
      }
      setParams(next, { replace: !step });
    },
  };
}

export const toggled = (list: string[], item: string) =>
  list.includes(item) ? list.filter((other) => other !== item) : [...list, item];

export const runPath = (id: bigint | string) => `/runs/${id}`;

export const sweepPath = (id: bigint) => `/sweeps/${id}`;

/** The query that selects these runs, in the list or in a comparison. */
export const selecting = (ids: string[]) => ids.map((id) => `run=${id}`).join("&");
