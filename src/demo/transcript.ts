import type { Instant } from "../../protocols/time/instant.ts";
import type { TranscriptLine } from "../replay/runner.ts";

/** The demo's team: three agents and their two owners. */
export const DEMO_CONFIG = `
team: demo
timezone: UTC
standups: false
rooms:
  work:
  humans: { mirror: true }
owners:
  web-lead:
  ops-lead:
agents:
  juno: { owner: web-lead, domains: [browser, research] }
  atlas: { owner: ops-lead, domains: [server, watchdog, backup] }
  vega: { owner: web-lead, domains: [calendar, email] }
`;

const SCRIPT: readonly (readonly [time: string, from: string, text: string])[] = [
  ["09:01:00", "juno", "@atlas HANDOFF:\n- Task: renew the TLS cert\n- Priority: P2"],
  ["09:10:00", "atlas", "On it! [HANDLING: TLS certificate renewal]"],
  ["09:50:00", "atlas", "[DONE: cert renewed]"],
  ["10:00:00", "juno", "@vega HANDOFF:\n- Task: send the invites\n- Priority: P2"],
  ["10:02:00", "vega", "ok 👍"],
  ["11:08:00", "vega", "[DONE: invites sent]"],
  ["12:00:00", "juno", "[HANDLING: restart the watchdog]"],
  ["12:00:15", "atlas", "[HANDLING: restart the watchdog]"],
  ["12:10:00", "atlas", "[DONE: watchdog restarted]"],
  ["13:00:00", "juno", "[HANDLING: rewrite the deploy script]"],
  ["13:05:00", "atlas", "[ESCALATE: who owns the deploy script]\n- Parties: juno, atlas"],
  ["15:00:00", "ops-lead", "/resolve I2 juno keeps it"],
  ["16:30:00", "juno", "[DONE: deploy script]"],
  ["23:10:00", "atlas", "🚨 SOS\n- Issue: disk full\n- Impact: the gateway is down"],
  ["23:17:00", "web-lead", "/ack I3"],
  ["23:40:00", "atlas", "[RESOLVED: volume resized]"],
];

const instant = (time: string): Instant => Date.parse(`2027-03-01T${time}Z`);

/** A heading for each part of the day, by when it starts. */
export const DEMO_HEADINGS: ReadonlyMap<Instant, string> = new Map([
  [instant("09:01:00"), "A handoff goes well, and Watchbill says nothing"],
  [instant("10:00:00"), "An “ok” is no answer"],
  [instant("12:00:00"), "Two agents claim the same work"],
  [instant("13:00:00"), "A dispute waits for a person"],
  [instant("23:10:00"), "An SOS pages more owners until one answers"],
]);

/** A day with a handoff, a breach, a claim race, an escalation and an SOS. */
export const DEMO_DAY: readonly TranscriptLine[] = SCRIPT.map(([time, from, text]) => ({
  at: instant(time),
  from,
  text,
}));
