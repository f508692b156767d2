/**
 * Each operation's HTTP method and path. A `:name` in a path is that field of the input; the other fields are the
 * query of a GET or DELETE, and otherwise the body. A final `:path` takes slashes too. This stands apart from the
 * operations so that a client loads nothing else.
 */
export const ROUTES = {
  post: ["POST", "/v1/messages"],
  message: ["GET", "/v1/messages/:id"],
  inbox: ["GET", "/v1/inbox"],
  markRead: ["POST", "/v1/inbox/read"],
  checkIn: ["POST", "/v1/check-in"],
  heartbeat: ["POST", "/v1/heartbeat"],
  threads: ["GET", "/v1/threads"],
  thread: ["GET", "/v1/threads/:id"],
  closeThread: ["POST", "/v1/threads/:id/close"],
  reopenThread: ["POST", "/v1/threads/:id/reopen"],
  tasks: ["GET", "/v1/tasks"],
  task: ["GET", "/v1/tasks/:id"],
  createTask: ["POST", "/v1/tasks"],
  taskBackground: ["GET", "/v1/tasks/:id/background"],
  reportWakeTurn: ["POST", "/v1/wake-turns"],
  startTest: ["POST", "/v1/test-handoffs"],
  endTest: ["POST", "/v1/test-handoffs/:id/end"],
  incidents: ["GET", "/v1/incidents"],
  incident: ["GET", "/v1/incidents/:id"],
  incidentBackground: ["GET", "/v1/incidents/:id/background"],
  ruling: ["GET", "/v1/rulings/:id"],
  askApproval: ["POST", "/v1/approvals"],
  approval: ["GET", "/v1/approvals/:id"],
  notes: ["GET", "/v1/notes"],
  note: ["GET", "/v1/notes/:path"],
  noteHistory: ["GET", "/v1/note-history/:path"],
  putNote: ["PUT", "/v1/notes/:path"],
  deleteNote: ["DELETE", "/v1/notes/:path"],
  importNotes: ["POST", "/v1/notes"],
  moveItem: ["POST", "/v1/queue/move"],
  claimNext: ["POST", "/v1/queue/claim"],
  roster: ["GET", "/v1/roster"],
  board: ["GET", "/v1/board"],
  why: ["GET", "/v1/why/:id"],
  whoami: ["GET", "/v1/whoami"],
  overview: ["GET", "/v1/overview"],
  agenda: ["GET", "/v1/agenda"],
  standups: ["GET", "/v1/standups"],
  responseTimes: ["GET", "/v1/response-times"],
  report: ["GET", "/v1/report"],
  reportEntries: ["GET", "/v1/report/entries"],
  unreadOf: ["GET", "/v1/agents/:agent/unread"],
  waitingDeliveries: ["GET", "/v1/waiting-deliveries"],
  roomMessages: ["GET", "/v1/rooms/:room/messages"],
  login: ["POST", "/v1/sign-in-links"],
  command: ["POST", "/v1/commands"],
  acknowledge: ["POST", "/v1/incidents/:id/acknowledge"],
  snooze: ["POST", "/v1/incidents/:id/snooze"],
  resolve: ["POST", "/v1/incidents/:id/resolve"],
  undeliverable: ["GET", "/v1/undeliverable"],
  retry: ["POST", "/v1/undeliverable/:id/retry"],
  dismiss: ["POST", "/v1/undeliverable/:id/dismiss"],
  retryAll: ["POST", "/v1/undeliverable/retry"],
  dismissAll: ["POST", "/v1/undeliverable/dismiss"],
  restore: ["POST", "/v1/undeliverable/restore"],
  grants: ["GET", "/v1/grants"],
  revokeGrant: ["POST", "/v1/grants/:id/revoke"],
} as const satisfies Record<string, readonly ["GET" | "POST" | "PUT" | "DELETE", string]>;

export type OperationName = keyof typeof ROUTES;

export const OPERATION_NAMES = Object.keys(ROUTES) as OperationName[];

/** Matches each `:name` of a path. */
export const PATH_FIELD = /:(\w+)/g;
