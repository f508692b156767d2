import type { JSX } from "preact";
import { isClosed } from "../../protocols/records/task-status.ts";
import type { Output } from "../operations/catalogue.ts";
import { usePolling } from "./api.ts";
import { Badge, type Overview } from "./components.tsx";
import { MessageItem } from "./conversation.tsx";
import { Facts, idLinks, linkedWords, originLinks } from "./facts.tsx";
import { TaskActions } from "./tasks.tsx";
import { Countdown, Timestamp } from "./time.tsx";

type Task = Output<"taskBackground">;

function DueTime({ at, running }: { at: string; running: boolean }): JSX.Element {
  return (
    <>
      <Timestamp at={at} />{" "}
      {running && (
        <small>
          <Countdown to={at} />
        </small>
      )}
    </>
  );
}

function TaskFacts({ task }: { task: Task }): JSX.Element {
  const { status, handoff, respondBy, respondedAt, deadline, deadlineText, closedAt, closedBy } = task;
  const running = !isClosed(status) && status !== "parked" && !task.waitsFor;
  const facts = {
    Task: task.title.length > 80 && linkedWords(task.title),
    // A long context is whole only in its handoff, which is shown below.
    Context: linkedWords(task.context),
    "Handed out": task.createdAt && <Timestamp at={task.createdAt} />,
    "Offered to": idLinks(task.offeredTo),
    "Respond by": respondBy && !respondedAt && <DueTime at={respondBy} running={running} />,
    Answered: respondedAt && (
      <>
        <Timestamp at={respondedAt} /> {task.breached && <Badge tone="bad">a response was late</Badge>}
      </>
    ),
    Deadline: deadline ? (
      <DueTime at={deadline} running={running} />
    ) : (
      deadlineText && `${deadlineText} (not read as a time)`
    ),
    Progress: task.stalled && <Badge tone="warn">stalled</Badge>,
    "Blocked by": linkedWords(task.blockedBy),
    "Waits for": idLinks(task.waitsFor),
    "Holds up": idLinks(task.holdsUp),
    "Own priority": task.ownPriority && `${task.ownPriority}, raised since other work waits for it`,
    Reviewer: task.reviewer,
    Held: linkedWords(task.held),
    Incidents: idLinks(task.incidents),
    Closed: closedAt && (
      <>
        <Timestamp at={closedAt} /> as {status}
        {closedBy && ` by ${closedBy}`}
      </>
    ),
    Outcome: linkedWords(task.outcome),
    Where: originLinks({
      room: handoff ? handoff.room : task.room,
      thread: handoff?.thread,
      message: handoff?.id,
      link: task.link,
    }),
  };
  return <Facts of={facts} />;
}

/** What a task's drawer shows above its journal. */
export function TaskDetails({ id, overview }: { id: string; overview: Overview }): JSX.Element | null {
  const { data: task } = usePolling("taskBackground", { id });
  if (!task) return null;
  return (
    <>
      <TaskActions task={task} overview={overview} />
      <TaskFacts task={task} />
      {task.handoff && (
        <div class="quoted">
          <MessageItem message={task.handoff} />
        </div>
      )}
    </>
  );
}
