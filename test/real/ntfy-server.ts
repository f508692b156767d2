import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { stringify } from "yaml";
import { freePort } from "../fakes/free-port.ts";
import { until } from "../process/harness.ts";
import { condaProgram } from "./install.ts";

export const ntfyProgram = condaProgram("ntfy", "2.21");

/** ntfy wants a password's bcrypt hash for each user. Nobody signs in with this one: the tests use the token. */
const UNUSED_HASH = `$2a$10$${"a".repeat(53)}`;

/** A real ntfy server on loopback that serves only the holder of `token`. It goes when the test ends. */
export async function startNtfy({ onTestFinished }) {
  const folder = mkdtempSync(join(tmpdir(), "watchbill-ntfy-"));
  const address = `127.0.0.1:${await freePort()}`;
  const url = `http://${address}`;
  const token = `tk_${"t".repeat(29)}`;
  const config = {
    "listen-http": address,
    "base-url": url,
    "cache-file": join(folder, "cache.db"),
    "auth-file": join(folder, "auth.db"),
    "auth-default-access": "deny-all",
    "auth-users": [`lead:${UNUSED_HASH}:admin`],
    "auth-tokens": [`lead:${token}`],
  };
  writeFileSync(join(folder, "server.yml"), stringify(config));
  let child = null;

  async function start() {
    child = spawn(ntfyProgram, ["serve", "--config", join(folder, "server.yml")], { stdio: "ignore" });
    await until(async () => (await fetch(`${url}/v1/health`)).ok);
  }
  async function kill() {
    if (child.kill("SIGKILL")) await once(child, "exit");
  }
  onTestFinished(async () => {
    await kill();
    rmSync(folder, { recursive: true, force: true });
  });
  await start();

  return {
    url,
    token,
    start,
    kill,
    /** What a subscriber to the topic gets, oldest first. */
    async notifications(topic: string) {
      const answer = await fetch(`${url}/${topic}/json?poll=1`, { headers: { authorization: `Bearer ${token}` } });
      return (await answer.text()).split("\n").flatMap((line) => (line ? [JSON.parse(line)] : []));
    },
  };
}
