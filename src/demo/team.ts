import { randomBytes } from "node:crypto";
import type { Pager } from "../../adapters/pagers/port.ts";
import type { WakeSender } from "../../adapters/wake/port.ts";
import type { Config } from "../config/config.ts";
import { readConfig } from "../config/load.ts";
import { localZone } from "../config/value-schemas.ts";
import { demoChat } from "./chat.ts";

const newToken = (): string => randomBytes(24).toString("hex");

function demoSettings(): object {
  const wake = { type: "command", command: ["true"], perHour: 20 };
  const pagers = [{ type: "ntfy", topic: "demo", url: "http://127.0.0.1" }];
  return {
    team: "demo",
    timezone: localZone(),
    platforms: { webhook: { url: "http://127.0.0.1", secret: `whsec_${randomBytes(32).toString("base64")}` } },
    rooms: { work: {}, support: { webhook: { channel: "support" } }, humans: { mirror: true } },
    owners: { "web-lead": { pagers, webhook: "web-lead" }, "ops-lead": { pagers } },
    agents: {
      juno: { owner: "web-lead", domains: ["browser", "research"], wake, token: newToken() },
      atlas: { owner: "ops-lead", domains: ["server", "backup"], wake, token: newToken() },
      vega: { owner: "web-lead", domains: ["calendar", "email"], wake, token: newToken() },
      rigel: { owner: "ops-lead", domains: ["billing", "reports"], wake, token: newToken() },
      lyra: { owner: "web-lead", domains: ["code", "tests"], token: newToken() },
      orion: { owner: "ops-lead", domains: ["docs"], token: newToken() },
    },
  };
}

/**
 * The demo's settings, with `more` over them. Its chat, wakes and pagers reach nothing. While `broken` says so, the
 * chat's room and rigel's wakes fail.
 */
export function demoConfig(file: string, more: object, broken: () => boolean): Config {
  const config = readConfig(JSON.stringify({ ...demoSettings(), ...more }), file, { env: {} });
  const reason = "The webhook answered 404. Check the URL.";
  const sender: WakeSender = {
    send: async ({ agent }) =>
      agent === "rigel" && broken() ? { ok: false, kind: "permanent", reason } : { ok: true },
  };
  const wakes = [...config.wakes].map(
    ([handle, setup]) => [handle, { ...setup, method: { ...setup.method, load: async () => sender } }] as const,
  );
  const pager: Pager = { alert: async () => ({ ok: true }) };
  const paged = [...config.pagers].map(
    ([owner, setups]) =>
      [owner, setups.map((setup) => ({ ...setup, kind: { ...setup.kind, load: async () => pager } }))] as const,
  );
  const platforms = [...config.platforms].map(
    ([name, { platform, setup }]) =>
      [name, { setup, platform: { ...platform, load: async () => demoChat(broken) } }] as const,
  );
  return { ...config, wakes: new Map(wakes), pagers: new Map(paged), platforms: new Map(platforms) };
}
