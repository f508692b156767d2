import { configWith, handoff, hourly, instant, sos, standup, token } from "./scenario.ts";

const AGENTS = ["kit", "moss", "wren"];
const HALF_HOUR = 1_800_000;

/** Three agents that give standups, a fourth that only polls, and an owner who sleeps. */
export const TEAM = {
  standups: { every: "30m" },
  digest: "07:30",
  ann: { quietHours: "23:00-07:00" },
  agents: { ...configWith({ kit: token("kit") }).agents, lark: { owner: "ann", telegram: 24, ...hourly } },
};

const SCRIPT: [time: string, from: string, text: string][] = [
  ["00:10", "wren", "[HANDLING: send June's invoices]"],
  ["01:15", "wren", "[DONE: invoices sent]"],
  ["02:05", "moss", "[HANDLING: vacuum the archive]"],
  ["02:40", "moss", "[BLOCKED: the archive disk is read-only]"],
  ["08:10", "moss", "[DONE: archive vacuumed]"],
  ["09:05", "kit", "**[KIT]:** @moss **HANDOFF:**\n- **Task:** migrate the orders table\n- **Context:** see the plan"],
  ["09:05:01", "kit", "- **Deadline:** 17:00\n- **Priority:** P2"],
  ["09:20", "moss", "On it! [HANDLING: orders table migration]"],
  ["10:42", "moss", "[DONE: orders table migrated]"],
  ["11:00", "ann", handoff("all", "review the refund policy", "P2")],
  ["11:01", "kit", "[HANDLING: refund policy review]"],
  ["11:02", "moss", "[HANDLING: reviewing the refund policy]"],
  ["12:15", "kit", "[BLOCKED: I need access to the legal drive]"],
  ["12:50", "moss", "[HANDLING: pick a job runner]"],
  ["12:56", "moss", "[PROPOSAL: pick cron as the job runner]\n- Evidence: it ran all year without a fault"],
  ["12:57", "kit", "[DISAGREE: cron cannot retry]\n- Evidence: 3 imports were lost in May"],
  ["12:58", "moss", "[DISAGREE: a wrapper can retry]\n- Recommendation: cron and a wrapper"],
  [
    "13:00",
    "kit",
    "[DISAGREE: that is a home-made queue]\n- Recommendation: a queue\n- Decision needed: cron or a queue?",
  ],
  ["13:20", "ann", "/resolve I2 you have access now"],
  ["13:22", "kit", "[HANDLING: T4]"],
  ["13:40", "kit", handoff("wren", "export the quarter's ledger", "P3")],
  ["13:45", "wren", "[HANDLING: ledger export]"],
  ...AGENTS.map((agent): [string, string, string] => ["14:10", agent, "⚠️ API rate limit reached. Try again later."]),
  ["15:00", "ann", "/resolve I1 Use a queue."],
  ["16:30", "wren", "[DONE: ledger export] It is at https://files.example/q2.csv"],
  ["16:40", "kit", "[DONE: T4]"],
  ["16:45", "moss", "[DONE: T5]"],
  ["23:50", "kit", handoff("lark", "archive the logs", "P3")],
  ["+1 00:45", "lark", "[DONE: logs archived]"],
  ["+1 03:00", "kit", `${sos("the search index is corrupt")}\n- Action needed: approve a restore`],
  ["+1 03:08", "bob", "/ack"],
];

/** moss is in a build at 10:00, the quota is out from 14:10 until 15:30, and the check fails at 15:30. */
function standups() {
  const lines = [];
  for (let slot = instant("00:00"); slot <= instant("+1 07:30"); slot += HALF_HOUR) {
    if (slot > instant("14:10") && slot < instant("15:30")) continue;
    for (const [i, from] of AGENTS.entries()) {
      if (from === "moss" && slot === instant("10:00")) continue;
      lines.push({ at: slot + 5000 * (i + 1), from, text: standup(slot === instant("15:30") ? "fail" : "pass") });
    }
  }
  return lines;
}

/** All that is said from one midnight to the second morning, in order. */
export const DAY = [...SCRIPT.map(([time, from, text]) => ({ at: instant(time), from, text })), ...standups()].sort(
  (a, b) => a.at - b.at,
);
