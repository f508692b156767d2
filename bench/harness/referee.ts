import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import type { Output } from "../../src/index.ts";
import { type CliProcess, Deployment, tokenOf } from "../../test/process/harness.ts";
import { type Draft, OWNER, teamConfig } from "../inputs/team.ts";
import { type Answer, call } from "./http.ts";
import type { SuiteRun } from "./suite-run.ts";
import { waitUntil } from "./timing.ts";

const TICK_MS = 10;

/** A folder with a config, which goes when the trial ends. */
export function createDeployment(run: SuiteRun, config: object = teamConfig()): Promise<Deployment> {
  return Deployment.create({ onTestFinished: (cleanup) => run.defer(cleanup as () => unknown) }, config);
}

/** The built `watchbill run` in a process of its own, and a client of its API. */
export class RefereeProcess {
  readonly deployment: Deployment;
  readonly #run: CliProcess;

  private constructor(deployment: Deployment, run: CliProcess) {
    this.deployment = deployment;
    this.#run = run;
  }

  static async start(run: SuiteRun, config?: object): Promise<RefereeProcess> {
    return RefereeProcess.startAt(run, await createDeployment(run, config));
  }

  /** Resolves once it would take a post, and hears every platform. */
  static async startAt(trial: SuiteRun, deployment: Deployment): Promise<RefereeProcess> {
    const { profile } = trial.settings;
    const run = deployment.spawn(["run"], {}, profile ? ["--cpu-prof", `--cpu-prof-dir=${resolve(profile)}`] : []);
    const referee = new RefereeProcess(deployment, run);
    trial.defer(() => referee.stop());
    await waitUntil("the server to start", async () => {
      assert(run.running, `the server exited: ${run.stderr}`);
      const answer = await call(deployment.port, "/readyz").catch(() => undefined);
      if (answer?.status !== 200) return false;
      return Object.values<{ state: string }>(JSON.parse(answer.text).platforms).every(({ state }) => state === "up");
    });
    return referee;
  }

  async stop(): Promise<void> {
    await this.#run.kill("SIGTERM");
  }

  /** Has it read its config again, and waits until it has. */
  async reload(): Promise<void> {
    const seen = this.#run.stderr.length;
    this.#run.signal("SIGHUP");
    await waitUntil("the reload", () => this.#run.stderr.includes("Reloaded the config", seen));
  }

  /** Resident, in MB. */
  get memory(): number {
    return Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${this.#run.pid}/status`, "utf8"))?.[1]) / 1024;
  }

  /** The processor time of all its threads so far, in milliseconds. */
  get busy(): number {
    const [user, system] =
      readFileSync(`/proc/${this.#run.pid}/stat`, "utf8").split(") ")[1]?.split(" ").slice(11) ?? [];
    return (Number(user) + Number(system)) * TICK_MS;
  }

  call(as: string, path: string, body?: object): Promise<Answer> {
    const headers = { authorization: `Bearer ${tokenOf(as)}` };
    return call(this.deployment.port, path, { headers, body: body && JSON.stringify(body) });
  }

  /** As `call`, where anything but success ends the benchmark. */
  async ask<T>(as: string, path: string, body?: object): Promise<T> {
    const { status, text } = await this.call(as, path, body);
    if (status >= 300) throw new Error(`${path} answered ${status}: ${text}`);
    return JSON.parse(text);
  }

  post({ from, text }: Draft): Promise<Output<"post">> {
    return this.ask(from, "/v1/messages", { text });
  }

  async inbox(as: string, query = ""): Promise<Output<"inbox">["messages"]> {
    return (await this.ask<Output<"inbox">>(as, `/v1/inbox?${query}`)).messages;
  }

  async markRead(as: string, messages: readonly { id: string }[]): Promise<void> {
    if (messages.length > 0) await this.ask(as, "/v1/inbox/read", { ids: messages.map(({ id }) => id) });
  }

  async expectOpenTasks(count: number): Promise<void> {
    const { openTasks } = await this.ask<Output<"board">>(OWNER, "/v1/board");
    assert.equal(openTasks, count, `${openTasks} tasks are open, not ${count}`);
  }
}
