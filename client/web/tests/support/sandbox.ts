import { createClient } from "@connectrpc/connect";
import { createGrpcTransport, Http2SessionManager } from "@connectrpc/connect-node";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { RepriseService } from "../../src/api/types.ts";

const ROOT = resolve(import.meta.dirname, "../../../..");
const PROGRAM = process.env.REPRISE_PROGRAM ?? join(ROOT, "build/bin/reprise");

export const example = (name: string) => join(ROOT, "examples", `${name}.yaml`);

export interface Outside {
  name: string;
  parameters?: Record<string, string>;
  tags?: string[];
  /** Each metric's values, from step 1. */
  metrics?: Record<string, number[]>;
}

function pointsOf(name: string, values: number[], firstStep: number) {
  return {
    names: [name],
    nameIndexes: values.map(() => 0),
    steps: values.map((_, i) => BigInt(firstStep + i)),
    values,
  };
}

/** A home of its own, with the real programs. */
export class Sandbox {
  readonly home = mkdtempSync(join(tmpdir(), "reprise-"));
  private readonly env = { PATH: process.env.PATH, REPRISE_HOME: this.home, REPRISE_CORES: "2" };
  private readonly closers: (() => Promise<void>)[] = [];
  private readonly session = new Http2SessionManager("http://localhost", undefined, {
    createConnection: () => connect(join(this.home, "run/server.sock")),
  });
  /** The server's own gRPC API, past the gateway. */
  readonly api = createClient(
    RepriseService,
    createGrpcTransport({ baseUrl: "http://localhost", sessionManager: this.session }),
  );

  /** What the command printed. Rejects unless it succeeded. */
  async cli(...args: string[]) {
    return (await promisify(execFile)(PROGRAM, args, { env: this.env })).stdout.trim();
  }

  /** Starts `reprise ui`, and with it the server. */
  async ui(options = ["--port", "0"], variables: Record<string, string> = {}) {
    const child = spawn(PROGRAM, ["ui", ...options], { env: { ...this.env, ...variables } });
    const ended = once(child, "close");
    const close = async () => {
      child.kill();
      await ended;
    };
    this.closers.push(close);
    for await (const line of createInterface(child.stdout)) {
      const link = new URL(line);
      return { link, token: link.searchParams.get("token") ?? "", pid: child.pid ?? 0, close };
    }
    throw new Error((await child.stderr.toArray()).join(""));
  }

  /** Records a finished run that was trained elsewhere, and returns its id. */
  async record({ name, parameters, tags, metrics = {} }: Outside) {
    const run = String((await this.api.openRun({ name, log: { parameters, tags } })).run?.id);
    const batch = 100_000;
    for (const [metric, values] of Object.entries(metrics)) {
      for (let i = 0; i < values.length; i += batch) {
        const points = pointsOf(metric, values.slice(i, i + batch), i + 1);
        await this.api.logRun({ run, log: { points } });
      }
    }
    await this.api.endRun({ run });
    return run;
  }

  /** Records `trial-0` and on, each with a `width` of its number and a loss that falls with it. */
  async recordTrials(
    count: number,
    parameters: (i: number) => Record<string, string> = () => ({}),
  ) {
    for (let first = 0; first < count; first += 1000) {
      const runs = Array.from({ length: Math.min(1000, count - first) }, (_, offset) => {
        const i = first + offset;
        const log = {
          parameters: { width: String(i), ...parameters(i) },
          points: pointsOf("val/loss", [2, 1 / (i + 1)], 1),
        };
        return { open: { name: `trial-${i}`, log }, outcome: {} };
      });
      await this.api.importRuns({ runs });
    }
  }

  async [Symbol.asyncDispose]() {
    this.session.abort();
    await Promise.all(this.closers.map((close) => close()));
    await this.cli("server", "stop");
    rmSync(this.home, { recursive: true });
  }
}
