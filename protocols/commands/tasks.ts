import { unparked } from "../incidents/escalation.ts";
import { incidentFor } from "../incidents/lifecycle.ts";
import { rule } from "../incidents/rulings.ts";
import { handleOf } from "../names.ts";
import { isRefusal, type Refusal, refuse } from "../refusal.ts";
import { reprioritised, withdraw } from "../tasks/amendments.ts";
import { closed, offered, saveTask } from "../tasks/changes.ts";
import { announceOffer, audience, mirrorOffer, ringFor } from "../tasks/offers.ts";
import { addressees, isClosed, PRIORITIES, type Task } from "../tasks/task.ts";
import { tell } from "../voice.ts";
import { listed, named, quoted } from "../words.ts";
import { type Order, type Outcome, targetOf } from "./order.ts";
import { closeRange } from "./task-range.ts";

function openTask(order: Order, example: string): { task: Task; words: string } | Refusal {
  const { id, words } = targetOf(order, "T");
  if (id === undefined) return refuse("invalid", `Say which task, as in ${example}.`);
  const task = order.desk.records.tasks.get(id);
  if (!task) return refuse("not-found", `There is no task ${id}.`);
  return isClosed(task.status) ? refuse("conflict", `${id} is already ${task.status}.`) : { task, words };
}

export function assign(order: Order): Outcome {
  const { desk, by, cause } = order;
  const found = openTask(order, "/assign T1 atlas");
  if (isRefusal(found)) return found;
  const name = found.words.replace(/^to\s+/i, "");
  const assignee = handleOf(desk, name);
  if (!assignee)
    return refuse(
      "invalid",
      `Nobody on the roster is called ${quoted(name, 40)}. The agents are ${listed([...desk.team.agents.keys()])}.`,
    );
  const { id } = found.task;
  // Naming the assignee is the answer to a contested claim.
  const contest = incidentFor(desk, `claim ${id}`);
  if (contest) rule(desk, contest, by, `${id} goes to ${assignee}`, cause);
  const before = unparked(desk, desk.records.tasks.open(id) as Task);
  const detail = `assigned to ${assignee} by ${by}`;
  if (before.assignee === assignee && before.status !== "offered") {
    saveTask(desk, { ...before, claimedAt: undefined }, "task.assigned", detail, cause);
  } else {
    const offer = offered(
      desk.team,
      { ...before, assignee, offeredTo: undefined, askedOf: undefined, passedBy: by },
      desk.now,
    );
    const task = saveTask(desk, offer, "task.assigned", detail, cause);
    if (!contest) withdraw(desk, before, task, cause);
    announceOffer(desk, task, [assignee], by);
  }
  return { text: [`${id} is now with ${assignee}.`], changed: [id] };
}

export function prioritise(order: Order): Outcome {
  const { desk, by, cause } = order;
  const found = openTask(order, "/priority T1 P2");
  if (isRefusal(found)) return found;
  const before = found.task;
  const priority = PRIORITIES.find((each) => each === `P${found.words.replace(/^p/i, "")}`);
  if (!priority) return refuse("invalid", `${quoted(found.words, 40)} is not a priority. Write one of P1 to P5.`);
  if (priority === before.priority) return { text: [`${before.id} is already ${priority}.`] };
  const task = saveTask(
    desk,
    reprioritised(desk, before, priority, desk.now),
    "task.reprioritised",
    `made ${priority} by ${by}`,
    cause,
  );
  if (priority === "P1") mirrorOffer(desk, task, by);
  if (priority < before.priority) {
    if (task.awaiting && addressees(task).length > 0) announceOffer(desk, task, addressees(task), by);
    else if (task.assignee)
      tell(desk, {
        kind: "notice",
        to: [task.assignee],
        about: [task.id],
        text: [`${by} has made ${named(task)} ${priority}.`],
        room: task.room,
        ring: ringFor(task),
        owner: { handle: by, text: `${by} has made ${task.id} ${priority}.` },
      });
    else announceOffer(desk, task, audience(desk, task), by);
  }
  return { text: [`${task.id} is now ${priority}.`], changed: [task.id] };
}

export function closeAs(status: "done" | "cancelled", example: string): (order: Order) => Outcome {
  return (order) => {
    const { desk, by, cause } = order;
    const range = closeRange(order, status);
    if (range) return range;
    const found = openTask(order, example);
    if (isRefusal(found)) return found;
    const { task, words } = found;
    const verb = status === "done" ? "closed as done" : "cancelled";
    saveTask(desk, closed(task, status, desk.now, words), `task.${status}`, `${verb} by ${by}`, cause);
    const news = `was ${verb} by the owner ${by}${words ? `: ${quoted(words, 300)}` : "."}`;
    tell(desk, {
      kind: "notice",
      to: [task.from, ...addressees(task)].filter((handle) => desk.team.agents.has(handle)),
      about: [task.id],
      text: [`${named(task)} ${news}`],
      room: task.room,
      ring: ringFor(task) === "none" ? "none" : "normal",
      owner: { handle: by, text: `${task.id} ${news}` },
    });
    return { text: [`${task.id} is ${status}.`], changed: [task.id] };
  };
}
