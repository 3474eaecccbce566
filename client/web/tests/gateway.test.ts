import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { type IncomingMessage, request } from "node:http";
import { after, test } from "node:test";
import { DashboardService, RepriseService } from "../src/api/types.ts";
import { Sandbox } from "./support/sandbox.ts";

const sandbox = new Sandbox();
after(() => sandbox[Symbol.asyncDispose]());
const { link, token, pid } = await sandbox.ui();
const bearer = { authorization: `Bearer ${token}` };

const API = `/api/${RepriseService.typeName}`;
const CALLS = [RepriseService, DashboardService].flatMap(({ typeName, methods }) =>
  methods.map(({ name }) => `/api/${typeName}/${name}`),
);
const PAGES = ["/", "/runs/1", "/compare", "/page.js", "/page.css", "/icon.svg"];

/** Unlike `fetch`, this sends any header as it is given. */
async function send(path: string, headers: Record<string, string>, body = "{}") {
  const method = path.startsWith("/api/") ? "POST" : "GET";
  const sent = request(new URL(path, link), {
    method,
    headers: { "content-type": "application/json", ...headers },
    agent: false,
  });
  const [reply] = (await once(sent.end(method === "POST" ? body : ""), "response")) as [
    IncomingMessage,
  ];
  return {
    status: reply.statusCode,
    headers: reply.headers,
    text: (await reply.toArray()).join(""),
  };
}

async function expectEverywhere(status: number, paths: string[], headers: Record<string, string>) {
  for (const path of paths) {
    const reply = await send(path, headers);
    assert.equal(reply.status, status, `${path} with ${JSON.stringify(headers)}`);
  }
}

test("every call and file is refused without the token", async () => {
  for (const authorization of ["", "Bearer ", `Bearer ${"0".repeat(token.length)}`, token]) {
    await expectEverywhere(401, [...CALLS, ...PAGES, "/?token=", "/?token=0"], { authorization });
  }
  await expectEverywhere(200, [`${API}/ListRuns`, ...PAGES], bearer);
});

test("the cookie, which other ports also receive, opens the files and no call", async () => {
  const cookie = (await send(link.href, {})).headers["set-cookie"]?.[0]?.split(";")[0] ?? "";
  assert(!cookie.includes(token));
  await expectEverywhere(200, PAGES, { cookie: `other=1; ${cookie}` });
  await expectEverywhere(401, CALLS, { cookie });
  await expectEverywhere(401, CALLS, { authorization: `Bearer ${cookie.split("=")[1] ?? ""}` });
});

test("a foreign origin or host is forbidden, even with the token", async () => {
  const foreign: Record<string, string>[] = [
    { origin: "http://example.test" },
    { origin: "http://127.0.0.1:1" },
    { origin: "null" },
    { host: `example.test:${link.port}` },
    { host: `localhost.example.test:${link.port}` },
    { host: "example.test", origin: "http://example.test" },
    { "sec-fetch-site": "same-site", "sec-fetch-dest": "script" },
    { "sec-fetch-site": "cross-site", "sec-fetch-dest": "iframe" },
  ];
  for (const headers of foreign) {
    await expectEverywhere(403, [...CALLS, ...PAGES], { ...bearer, ...headers });
  }
});

test("a tunnel works on any port, and so does a link from another page", async () => {
  for (const host of ["localhost:9", "127.0.0.1:65000", "[::1]:8080", "localhost"]) {
    const headers = { ...bearer, host, origin: `http://${host}` };
    await expectEverywhere(200, [`${API}/GetServer`, "/"], headers);
  }
  const followed = { "sec-fetch-site": "cross-site", "sec-fetch-dest": "document" };
  await expectEverywhere(200, [link.href], followed);
});

test("calls that touch files or destroy runs are not offered", async () => {
  const hidden = ["SubmitRun", "BackUpStore", "CollectGarbage"].map((name) => `${API}/${name}`);
  assert(hidden.every((path) => CALLS.includes(path)));
  await expectEverywhere(404, hidden, bearer);
});

test("a bad request gets its reason", async () => {
  for (const [body, status, reason] of [
    ["{", 400, /invalid_argument.*GetRunRequest/],
    ['{"runn": "1"}', 400, /runn/],
    ['{"run": "99"}', 404, /not_found.*99/],
  ] as const) {
    const reply = await send(`${API}/GetRun`, bearer, body);
    assert.equal(reply.status, status, body);
    assert.match(reply.text, reason);
  }
});

test("it listens on loopback alone, and shares its port with nobody", async () => {
  const port = Number(link.port).toString(16).toUpperCase().padStart(4, "0");
  const listener = new RegExp(String.raw`(\w+):${port} 0+:0000 0A`, "g");
  const sockets = readFileSync("/proc/net/tcp", "utf8");
  assert.deepEqual(
    [...sockets.matchAll(listener)].map((match) => match[1]),
    ["0100007F"],
  );
  await assert.rejects(sandbox.ui(["--port", link.port]), /cannot listen on port \d+: .*in use/);
});

test("with no port asked for, a second dashboard finds its own, with its own token", async () => {
  const [first, second] = [await sandbox.ui([]), await sandbox.ui([])];
  assert.notEqual(first.link.port, second.link.port);
  assert.equal((await send(second.link.href, {})).status, 200);
  assert.equal((await send(`${second.link.origin}/?token=${first.token}`, {})).status, 401);
});

test("it serves a remote server's runs, and keeps that server's token to itself", async () => {
  await using lab = new Sandbox();
  // This address stays on the machine, and has TLS all the same.
  const printed = await lab.cli("server", "start", "--listen", "127.0.0.2:0");
  const [, address = "", secret = ""] = /SERVER='(.+)' REPRISE_TOKEN=(.+)/.exec(printed) ?? [];
  await lab.record({ name: "far-away" });
  const ui = await sandbox.ui(undefined, { REPRISE_SERVER: address, REPRISE_TOKEN: secret });
  const list = (key: string) =>
    fetch(`${ui.link.origin}${API}/ListRuns`, {
      method: "POST",
      headers: { "content-type": "application/json", authorization: `Bearer ${key}` },
      body: "{}",
    });
  assert.match(await (await list(ui.token)).text(), /far-away/);
  assert.equal((await list(secret)).status, 401);
  await assert.rejects(sandbox.ui(undefined, { REPRISE_SERVER: address }), /all of REPRISE_TOKEN/);
});

const skip = process.getuid?.() !== 0 && "only root can act as another user";
test("another user finds the token nowhere, and is refused", { skip }, () => {
  const script = `cat /proc/$1/cmdline /proc/$1/environ; grep -r '' "$2"
    exec 3<>/dev/tcp/127.0.0.1/$3
    printf 'GET / HTTP/1.0\\r\\nHost: localhost\\r\\n\\r\\n' >&3; cat <&3`;
  const seen = execFileSync("bash", ["-c", script, "bash", String(pid), sandbox.home, link.port], {
    uid: 65534,
    gid: 65534,
    cwd: "/",
    env: { PATH: "/usr/bin:/bin" },
    encoding: "utf8",
    stdio: "pipe",
  });
  assert.match(seen, /reprise-gateway[^]*401 Unauthorized/);
  assert(!seen.includes(token));
});
