import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import type { TestContext } from "vitest";
import { stringify } from "yaml";
import { freePort } from "../fakes/free-port.ts";

/** `npm test` builds it first. */
const CLI = fileURLToPath(new URL("../../dist/src/cli/main.js", import.meta.url));
/** The tests run without the optimizing compiler, which takes a fifth of a short run. The benchmark must have it. */
const INHERITED_FLAGS = process.execArgv.filter((flag) => flag === "--no-opt");

/**
 * Waits until `check` gives something truthy without throwing, and gives that. The longer it has waited, the less often
 * it asks, since most checks are requests that take time from the process that is awaited.
 */
export async function until<T>(check: () => T | Promise<T>): Promise<NonNullable<T>> {
  const start = performance.now();
  for (;;) {
    let failure: unknown;
    try {
      const result = await check();
      if (result) return result;
    } catch (error) {
      failure = error;
    }
    const waited = performance.now() - start;
    if (waited > 60_000) throw failure ?? new Error(`Never came true: ${check}`);
    await sleep(Math.min(20 + waited / 8, 250));
  }
}

export const tokenOf = (handle: string) => `${handle}-token-for-the-process-tests`;

export const handoff = (to: string, title: string, priority = "P2") =>
  `@${to} HANDOFF:\n- Task: ${title}\n- Priority: ${priority}`;

/** One run of the built command. */
export class CliProcess {
  stdout = "";
  stderr = "";
  /** The exit code, or null after a signal that it did not handle. */
  readonly exited: Promise<number | null>;
  readonly #child: ChildProcess;

  constructor(args: string[], directory: string, env = {}, nodeFlags: string[] = []) {
    this.#child = spawn(process.execPath, [...INHERITED_FLAGS, ...nodeFlags, CLI, ...args], {
      cwd: directory,
      env: { PATH: process.env.PATH, ...env },
    });
    for (const name of ["stdout", "stderr"] as const)
      this.#child[name]?.setEncoding("utf8").on("data", (text) => {
        this[name] += text;
      });
    this.exited = once(this.#child, "close").then(([code]) => code);
  }

  get pid() {
    return this.#child.pid;
  }

  get running() {
    return this.#child.exitCode === null && this.#child.signalCode === null;
  }

  /** Gives it the whole of its stdin. */
  feed(text: string) {
    this.#child.stdin?.end(text);
  }

  signal(signal: NodeJS.Signals) {
    this.#child.kill(signal);
  }

  kill(signal: NodeJS.Signals = "SIGKILL") {
    this.signal(signal);
    return this.exited;
  }
}

/**
 * A temporary folder with a config and a port of its own. It and its processes go when the test ends.
 *
 *     const site = await Site.create(context, { owners: { lead: { token: tokenOf("lead") } }, agents: … });
 *     const server = await site.start();
 *     await site.post("juno", handoff("atlas", "renew the cert"));
 */
export class Deployment {
  readonly directory = mkdtempSync(join(tmpdir(), "watchbill-"));
  readonly port: number;
  readonly #runs: CliProcess[] = [];

  private constructor(port: number) {
    this.port = port;
  }

  /** Without `config`, the folder is empty. */
  static async create({ onTestFinished }: Pick<TestContext, "onTestFinished">, config?: object) {
    const deployment = new Deployment(await freePort());
    if (config) deployment.configure(config);
    onTestFinished(async () => {
      await Promise.all(deployment.#runs.map((run) => run.kill()));
      rmSync(deployment.directory, { recursive: true, force: true });
    });
    return deployment;
  }

  get url() {
    return `http://127.0.0.1:${this.port}`;
  }

  /** Writes `watchbill.yaml`. Unless `config` says otherwise, standups and the digest are off and chat settles at once. */
  configure({ rules, ...config }: { rules?: object } & object) {
    const usual = { team: "acme", timezone: "UTC", http: { port: this.port }, standups: false, digest: false };
    const text = stringify({ ...usual, ...config, rules: { settle: "50ms", ...rules } });
    writeFileSync(join(this.directory, "watchbill.yaml"), text);
  }

  spawn(args: string[], env = {}, nodeFlags: string[] = []) {
    const run = new CliProcess(args, this.directory, env, nodeFlags);
    this.#runs.push(run);
    return run;
  }

  /** Starts `watchbill run`, and waits until it can take a post. */
  async start(...flags: string[]) {
    const run = this.spawn(["run", ...flags]);
    await until(async () => !run.running || (await this.call("/readyz")).status === 200);
    if (!run.running) throw new Error(`It exited with ${await run.exited}: ${run.stderr}`);
    return run;
  }

  /** A GET, or with `body` a POST, with the token of the member `as`. */
  async call(path: string, { as, body, headers }: { as?: string; body?: object; headers?: object } = {}) {
    const response = await fetch(this.url + path, {
      headers: { ...(as && { authorization: `Bearer ${tokenOf(as)}` }), ...headers },
      ...(body && { method: "POST", body: JSON.stringify(body) }),
    });
    return { status: response.status, body: await response.json() };
  }

  post(as: string, text: string, key?: string) {
    return this.call("/v1/messages", { as, body: { text }, headers: key ? { "idempotency-key": key } : {} });
  }

  /** Every task or incident, open or closed. */
  async list(what: "tasks" | "incidents", as = "lead") {
    const all = [];
    for (let after = ""; after !== null; ) {
      const { body } = await this.call(`/v1/${what}?limit=1000${after && `&after=${after}`}`, { as });
      all.push(...body[what]);
      after = body.next;
    }
    return all;
  }
}
