import { Code, ConnectError, createClient } from "@connectrpc/connect";
import { createConnectTransport } from "@connectrpc/connect-web";
import { MutationCache, QueryClient } from "@tanstack/react-query";
import { DashboardService, RepriseService } from "./types.ts";

/** Moves the token out of the address, so that a view's URL is safe to pass on. */
export function takeTokenFromLink() {
  const url = new URL(location.href);
  const token = url.searchParams.get("token");
  if (token === null) return;
  // Unlike a cookie, this is private to the port.
  localStorage.setItem("token", token);
  url.searchParams.delete("token");
  history.replaceState(null, "", url);
}

const authorization = () => `Bearer ${localStorage.getItem("token") ?? ""}`;

const transport = createConnectTransport({
  baseUrl: "/api",
  interceptors: [
    (next) => (request) => {
      request.header.set("Authorization", authorization());
      return next(request);
    },
  ],
});

export const server = createClient(RepriseService, transport);
export const gateway = createClient(DashboardService, transport);

/** A run's file, by the route on which MLflow's client fetches artifacts. */
export async function fetchFile(run: string, path: string) {
  const location = `${run}/artifacts/${path.split("/").map(encodeURIComponent).join("/")}`;
  const reply = await fetch(`/api/2.0/mlflow-artifacts/artifacts/${location}`, {
    headers: { authorization: authorization() },
  });
  if (reply.ok) return reply.blob();
  const { message } = (await reply.json()) as { message: string };
  throw new ConnectError(message, Code.FailedPrecondition);
}

/** How often, in milliseconds, to ask again about what is changing, and about all else. */
export const POLL = { live: 1000, calm: 3000 };

export const cache: QueryClient = new QueryClient({
  // Polling is the retry. Loopback works when the browser believes that it is offline.
  defaultOptions: {
    queries: { retry: false, networkMode: "always", gcTime: 60_000, structuralSharing: false },
    mutations: { networkMode: "always" },
  },
  mutationCache: new MutationCache({
    onSuccess: () => void cache.invalidateQueries(),
    onError: () => void cache.invalidateQueries(),
  }),
});

export const hasCode = (error: unknown, code: Code) => ConnectError.from(error).code === code;

/** Whether the call never reached the server, which the page's banner reports. */
export const isOutage = (error: unknown) =>
  [Code.Unknown, Code.Unavailable, Code.Unauthenticated].some((code) => hasCode(error, code));

export function messageOf(error: unknown) {
  const { code, rawMessage } = ConnectError.from(error);
  return code === Code.Unknown ? "“reprise ui” does not answer" : rawMessage;
}

/** Reads a list to its end. */
export async function allPages<Page extends { nextPageToken: string }>(
  read: (request: { pageSize: number; pageToken: string }) => Promise<Page>,
  pageToken = "",
) {
  const pages: Page[] = [];
  for (;;) {
    const page = await read({ pageSize: 1000, pageToken });
    pages.push(page);
    if (!page.nextPageToken) return { pages, lastToken: pageToken };
    pageToken = page.nextPageToken;
  }
}
