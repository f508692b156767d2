import type { z } from "zod";
import { approval, askApproval } from "./approvals.ts";
import { incidentBackground, taskBackground } from "./backgrounds.ts";
import { createTask } from "./create-task.ts";
import { grants, revokeGrant } from "./grants.ts";
import { responseTimes, roomMessages, standups } from "./history.ts";
import { checkIn, inbox, markRead } from "./inbox.ts";
import { login } from "./login.ts";
import { heartbeat, message, post } from "./messages.ts";
import { claimNext, deleteNote, importNotes, moveItem, note, noteHistory, notes, putNote } from "./notes.ts";
import type { Operation } from "./operation.ts";
import { agenda, overview } from "./overview.ts";
import { acknowledge, command, resolve, snooze } from "./owner-commands.ts";
import { report, reportEntries } from "./report.ts";
import type { OperationName } from "./routes.ts";
import { beginTurn, claimRunner, endTurn, postTurnPart, reportRunner, requestPermission } from "./runners.ts";
import { incident, incidents, ruling, task, tasks } from "./tasks-and-incidents.ts";
import { board, roster, whoami, why } from "./team.ts";
import { endTest, startTest } from "./test-handoffs.ts";
import { closeThread, reopenThread, thread, threads } from "./threads.ts";
import { dismiss, dismissAll, restore, retry, retryAll, undeliverable } from "./undeliverable.ts";
import { unreadOf, waitingDeliveries } from "./waiting-mail.ts";
import { reportWakeTurn } from "./wake-turns.ts";

/** All that can be asked of the referee. HTTP, MCP, the command line and the client are views of this. */
export const OPERATIONS = {
  post,
  message,
  inbox,
  markRead,
  checkIn,
  heartbeat,
  claimRunner,
  reportRunner,
  beginTurn,
  postTurnPart,
  requestPermission,
  endTurn,
  threads,
  thread,
  closeThread,
  reopenThread,
  tasks,
  task,
  reportWakeTurn,
  startTest,
  endTest,
  createTask,
  taskBackground,
  incidents,
  incident,
  incidentBackground,
  ruling,
  askApproval,
  approval,
  notes,
  note,
  noteHistory,
  putNote,
  deleteNote,
  importNotes,
  moveItem,
  claimNext,
  roster,
  board,
  why,
  whoami,
  overview,
  agenda,
  standups,
  responseTimes,
  report,
  reportEntries,
  unreadOf,
  waitingDeliveries,
  roomMessages,
  login,
  command,
  acknowledge,
  snooze,
  resolve,
  undeliverable,
  retry,
  dismiss,
  retryAll,
  dismissAll,
  restore,
  grants,
  revokeGrant,
} satisfies Record<OperationName, Operation>;

export type Input<Name extends OperationName> = z.input<(typeof OPERATIONS)[Name]["input"]>;
export type Output<Name extends OperationName> = z.output<(typeof OPERATIONS)[Name]["output"]>;

/** Performs an operation as one caller, wherever the referee is. It throws a `WatchbillError` where that is refused. */
export type CallApi<Names extends OperationName = OperationName> = <Name extends Names>(
  operation: Name,
  input: Input<Name>,
  signal?: AbortSignal,
) => Promise<Output<Name>>;
