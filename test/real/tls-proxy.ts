import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { vi } from "vitest";
import { freePort } from "../fakes/free-port.ts";

/** The browser is told that this name is 127.0.0.1. Unlike `localhost`, it gets no trust that a real name would lack. */
export const PUBLIC_HOST = "watchbill.test";

/** Those of the programs that are not on the path. */
export const missingPrograms = (...names: string[]) =>
  names.filter((name) => spawnSync("sh", ["-c", 'command -v "$1"', "sh", name]).status !== 0);

/** nginx on loopback, with a certificate of its own, in front of `upstream` until the test ends. Gives the public URL. */
export async function startTlsProxy({ onTestFinished }, upstream: string, { path = "", directives = "" }) {
  const folder = mkdtempSync(join(tmpdir(), "watchbill-proxy-"));
  const port = await freePort();
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout key.pem -out cert.pem";
  execFileSync("openssl", [...request.split(" "), "-subj", `/CN=${PUBLIC_HOST}`], { cwd: folder, stdio: "ignore" });
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((kind) => `${kind}_temp_path ${kind};`);
  writeFileSync(
    join(folder, "nginx.conf"),
    `daemon off; master_process off; pid nginx.pid; events {}
    http {
      access_log off; ${temporary.join(" ")}
      server {
        listen 127.0.0.1:${port} ssl; ssl_certificate cert.pem; ssl_certificate_key key.pem;
        location ${path}/ { proxy_pass ${upstream}/; ${directives} }
      }
    }`,
  );
  const nginx = spawn("nginx", ["-p", folder, "-c", "nginx.conf", "-e", "stderr"], { stdio: "inherit" });
  const exited = once(nginx, "exit");
  onTestFinished(async () => {
    nginx.kill();
    await exited;
    rmSync(folder, { recursive: true });
  });
  await vi.waitFor(
    async () => {
      const socket = connect(port, "127.0.0.1");
      await once(socket, "connect");
      socket.destroy();
    },
    { timeout: 20_000 },
  );
  return `https://${PUBLIC_HOST}:${port}${path}`;
}
