import type { OperationName } from "../../../src/operations/routes.ts";

/** What there is to ask about. */
interface Known {
  readonly thread: string;
  ids(series: string): string[];
}

interface Entry {
  /** Who may call it at all. */
  readonly who: "member" | "owner";
  /** The calls most likely to draw out something private. */
  inputs(known: Known): object[];
}

const NOTES = ["deleted.md", "again.md", "watchbill/rulings/R1.md", "watchbill/rulings/R2.md"];

const RUNNER = { process: "p1" };

const each = (series: string) => (known: Known) => known.ids(series).map((id) => ({ id }));
const member = (inputs: Entry["inputs"] = () => [{}]): Entry => ({ who: "member", inputs });
const owner = (input = {}): Entry => ({ who: "owner", inputs: () => [input] });

const subjects = ({ ids, thread }: Known) => [
  ...[..."MTIRD"].flatMap(ids),
  ...["juno", "atlas", "lead", thread, `thread:${thread}`],
  ...NOTES.map((path) => `note:${path}`),
];

const versions = NOTES.flatMap((path) => [undefined, 1, 2].map((version) => ({ path, version })));

function posts({ ids, thread }: Known) {
  const tags = ["HANDLING", "DONE", "BLOCKED", "DECLINE", "RELEASE", "CANCEL", "REOPEN", "STATUS", "ESCALATE"];
  return [
    { text: "let me in", thread },
    { text: "[DISAGREE: no]\n- Authority: yes" },
    { text: "[AGREE]" },
    ...ids("M").map((replyTo) => ({ text: "[DISAGREE: not so]\n- Authority: yes", replyTo, thread: `re ${replyTo}` })),
    ...ids("T").flatMap((id) => tags.map((tag) => ({ text: `[${tag}: ${id}]` }))),
    ...["for anybody", "chore"].flatMap((words) => tags.map((tag) => ({ text: `[${tag}: ${words}]` }))),
    ...ids("I").map((id) => ({ text: `[RESOLVED: ${id}]` })),
  ];
}

/** Every operation needs an entry. Those that change something come last. */
export const OPERATION_CALLS: Record<OperationName, Entry> = {
  message: member(each("M")),
  inbox: member(() => [{ limit: 1000 }]),
  checkIn: member(() => [{ limit: 1000 }]),
  threads: member(() => [{}, { open: false }]),
  thread: member(({ thread }) => [{ id: thread }]),
  tasks: member(() => [{}, { assignee: "atlas" }, { open: false }]),
  task: member(each("T")),
  incidents: member(),
  incident: member(each("I")),
  ruling: member(each("R")),
  approval: member(each("I")),
  notes: member(() => [{ texts: true }, { q: "ruling" }, { q: "first" }, { q: "second" }]),
  note: member(() => versions),
  noteHistory: member(() => NOTES.map((path) => ({ path }))),
  roster: member(),
  board: member(),
  why: member((known) => subjects(known).map((id) => ({ id }))),
  whoami: member(),
  overview: owner(),
  agenda: owner(),
  taskBackground: owner({ id: "T1" }),
  incidentBackground: owner({ id: "I1" }),
  standups: owner(),
  responseTimes: owner(),
  report: member(),
  reportEntries: owner(),
  unreadOf: owner({ agent: "atlas" }),
  waitingDeliveries: owner(),
  roomMessages: owner({ room: "work" }),
  undeliverable: owner(),
  grants: owner(),

  heartbeat: member(),
  claimRunner: member(() => [{ ...RUNNER, host: "laptop", pid: 1 }]),
  beginTurn: member(() => [{ ...RUNNER, session: "s1" }]),
  postTurnPart: member(() => [{ ...RUNNER, turn: 1, part: 1, text: "[HANDLING: T1]" }]),
  requestPermission: member(() => [{ ...RUNNER, request: "r1", text: "restart the proxy" }]),
  endTurn: member(() => [{ ...RUNNER, turn: 1, end: "cancelled", text: "" }]),
  reportRunner: member(() => [{ ...RUNNER, stopped: true }]),
  markRead: member(({ ids }) => ids("M").map((id) => ({ ids: [id] }))),
  post: member(posts),
  askApproval: member(() => [{ text: "restart the gateway" }]),
  reportWakeTurn: member(),
  startTest: member(),
  endTest: member(each("T")),
  closeThread: member(({ thread }) => [{ id: thread }]),
  moveItem: member(() => NOTES.map((path) => ({ path, move: "ready" }))),
  claimNext: member(() => [{ folder: "watchbill/rulings" }]),
  importNotes: member(() => [{ notes: [{ path: "again.md", text: "imported" }] }]),
  putNote: member(() => NOTES.map((path) => ({ path, text: "mine", ifMatch: 1 }))),
  deleteNote: member(() => NOTES.map((path) => ({ path, ifMatch: 1 }))),
  login: owner(),
  createTask: owner({ assignee: "atlas", title: "sweep up" }),
  command: owner({ command: "/why T3" }),
  acknowledge: owner({ id: "I1" }),
  snooze: owner({ id: "I1" }),
  resolve: owner({ id: "I1" }),
  retry: owner({ id: "1" }),
  dismiss: owner({ id: "1" }),
  retryAll: owner(),
  dismissAll: owner(),
  restore: owner({ ids: ["OUT1"] }),
  reopenThread: owner({ id: "nowhere" }),
  revokeGrant: owner({ id: "G1" }),
};

/** Every MCP tool needs an entry too. */
export const TOOL_CALLS: Record<string, Entry["inputs"]> = {
  check_in: () => [{ limit: 1000 }],
  look_up: (known) => ["board", "roster", ...subjects(known)].flatMap((id) => [{ id }, { id, why: true }]),
  thread: ({ thread }) => [{}, { id: thread }],
  notes: () => [
    ...["ruling", "first"].map((text) => ({ do: "search", text })),
    ...versions.map((version) => ({ do: "get", ...version })),
    ...NOTES.map((path) => ({ do: "history", path })),
  ],
  read: ({ ids }) => ids("M").map((id) => ({ ids: [id] })),
  post: posts,
};
