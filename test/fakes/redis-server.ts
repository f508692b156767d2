import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Redis } from "ioredis";
import { freePort } from "./free-port.ts";

/** For `describe.skipIf(redisMissing)`. With CI set it is never true, so that those tests fail instead. */
export const redisMissing = !process.env.CI && spawnSync("redis-server", ["--version"]).status !== 0;
if (redisMissing) process.stderr.write("Skipping the Redis tests: redis-server is not installed.\n");

/** A self-signed certificate for 127.0.0.1, which is its own CA. */
function certify(folder) {
  const [cert, key] = [join(folder, "cert.pem"), join(folder, "key.pem")];
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 -subj /CN=redis";
  const names = ["-addext", "subjectAltName=IP:127.0.0.1", "-out", cert, "-keyout", key];
  execFileSync("openssl", [...request.split(" "), ...names], { stdio: "ignore" });
  return { cert, key };
}

/**
 * A real redis-server on a free loopback port, which syncs every write unless `config` (lines of redis.conf) says
 * otherwise. With `tls` it also listens on `tlsPort`. Call `stop` when done.
 */
export async function startRedis({
  config = [],
  password,
  tls = false,
  sentinel = false,
  program = "redis-server",
} = {}) {
  const folder = mkdtempSync(join(tmpdir(), "watchbill-redis-"));
  const file = join(folder, "redis.conf");
  const [port, tlsPort] = await Promise.all([freePort(), tls ? freePort() : undefined]);
  const pem = tls ? certify(folder) : undefined;
  const lines = [
    `port ${port}`,
    "bind 127.0.0.1",
    `dir ${folder}`,
    ...(sentinel ? [] : ["appendonly yes", "appendfsync always", 'save ""', "repl-diskless-sync-delay 0"]),
    ...(password ? [`requirepass "${password}"`] : []),
    ...(pem ? [`tls-port ${tlsPort}`, `tls-cert-file ${pem.cert}`, `tls-key-file ${pem.key}`] : []),
    ...(pem ? [`tls-ca-cert-file ${pem.cert}`, "tls-auth-clients optional"] : []),
    ...config,
  ];
  writeFileSync(file, `${lines.join("\n")}\n`);

  let child = null;
  const abandon = () => child?.kill("SIGKILL");
  process.on("exit", abandon);

  function start() {
    child = spawn(program, [file, ...(sentinel ? ["--sentinel"] : [])]);
    let log = "";
    return new Promise((resolve, reject) => {
      child.stdout.on("data", (chunk) => {
        log += chunk;
        if (/Ready to accept connections|\+monitor master/.test(log)) resolve();
      });
      child.stderr.on("data", (chunk) => (log += chunk));
      child.on("error", reject).on("close", () => reject(new Error(`redis-server ended:\n${log}`)));
    });
  }
  async function kill() {
    if (child.kill("SIGKILL")) await once(child, "exit");
  }
  await start();

  return {
    url: `redis://${password ? `:${encodeURIComponent(password)}@` : ""}127.0.0.1:${port}`,
    port,
    tlsPort,
    pem,
    folder,
    /** SIGKILL. The data stays. */
    kill,
    /** Kills it if it runs, and starts it on the same port and data. */
    async restart() {
      await kill();
      await start();
    },
    freeze: () => child.kill("SIGSTOP"),
    thaw: () => child.kill("SIGCONT"),
    /** One command, on a connection of its own. */
    async call(...command) {
      const client = new Redis({ host: "127.0.0.1", port, password, protocol: 2, retryStrategy: null });
      // The call itself rejects too.
      client.on("error", () => {});
      return client.call(...command).finally(() => client.disconnect());
    },
    async stop() {
      await kill();
      process.off("exit", abandon);
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

/** A Sentinel that watches `primary` under the name `main`, and may fail it over alone. */
export function startSentinel(primary, options = {}) {
  const watch = [`sentinel monitor main 127.0.0.1 ${primary.port} 1`, "sentinel down-after-milliseconds main 500"];
  return startRedis({ ...options, sentinel: true, config: [...watch, ...(options.config ?? [])] });
}
