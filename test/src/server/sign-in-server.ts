import { request } from "node:http";
import { text } from "node:stream/consumers";
import { createClient } from "../../../src/client/client.ts";
import { readConfig } from "../../../src/config/load.ts";
import { Engine } from "../../../src/engine/engine.ts";
import { serveHttp } from "../../../src/server/http-server.ts";
import { systemClock } from "../../../src/system/clock.ts";
import { createLog } from "../../../src/system/log.ts";
import { APPLICATION_TABLES } from "../../../src/tables.ts";
import { Disk, MemoryStore } from "../../fakes/memory-store.ts";

export const tokenOf = (handle) => `${handle}-0123456789abcdef0123456789`;
export const bearer = (handle) => ({ authorization: `Bearer ${tokenOf(handle)}` });

/** The owners `lead` and `second` have tokens, and `quiet` has none. */
export const settings = (more = {}) => ({
  team: "acme",
  timezone: "Asia/Tokyo",
  standups: false,
  http: { port: 0 },
  rooms: { work: {}, humans: { mirror: true } },
  owners: { lead: { token: tokenOf("lead") }, second: { token: tokenOf("second") }, quiet: {} },
  agents: { juno: { owner: "lead", token: tokenOf("juno") }, atlas: { owner: "lead", token: tokenOf("atlas") } },
  ...more,
});

const configOf = (more) => readConfig(JSON.stringify(settings(more)), "/nowhere/watchbill.yaml", { env: {} });

/** The real engine and web server on a store in memory, with a wall clock that a test can move on. */
export class SignInServer {
  readonly disk = new Disk();
  readonly logged: string[] = [];
  ahead = 0;
  engine!: Engine;
  store!: MemoryStore;
  url = "";
  #close = async () => {};

  async start(more = {}) {
    const clock = { ...systemClock, isScripted: true, now: () => Date.now() + this.ahead };
    const log = createLog({ level: "debug", stream: { write: (line) => this.logged.push(line) } });
    this.store = new MemoryStore(this.disk, clock, false);
    this.engine = new Engine({ tables: APPLICATION_TABLES, config: configOf(more), store: this.store, log, clock });
    ({ url: this.url, close: this.#close } = await serveHttp(this.engine, log));
    await this.engine.start(this.url);
    return this;
  }

  async stop() {
    await this.#close();
    await this.engine.stop();
  }

  reload(more) {
    return this.engine.reload(configOf(more));
  }

  as(handle) {
    return createClient({ url: this.url, token: tokenOf(handle) });
  }

  /** Unlike `fetch`, this sends any header. A `body` makes it a POST. */
  async call(path, headers = {}, body = undefined) {
    const method = body === undefined ? "GET" : "POST";
    const response = await new Promise((resolve, reject) =>
      request(this.url + path, { method, headers, agent: false }, resolve)
        .on("error", reject)
        .end(body),
    );
    return { status: response.statusCode, headers: response.headers, text: await text(response) };
  }

  submit(path, fields, headers = {}) {
    const form = { "content-type": "application/x-www-form-urlencoded" };
    return this.call(path, { ...form, ...headers }, String(new URLSearchParams(fields)));
  }

  /** Gives the headers of a browser that is signed in. */
  async session(owner = "lead") {
    const { url } = await this.as("lead").login({ owner });
    const { headers } = await this.submit("/sign-in", { token: url });
    return { cookie: headers["set-cookie"][0].split(";")[0] };
  }
}
