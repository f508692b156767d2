// Apart from the task's schema, so that the dashboard can use these without bundling zod.

export const PRIORITIES = ["P1", "P2", "P3", "P4", "P5"] as const;
export type Priority = (typeof PRIORITIES)[number];

export const TASK_STATUSES = [
  "offered",
  "handling",
  "blocked",
  "parked",
  "in_review",
  "done",
  "declined",
  "cancelled",
] as const;
export type TaskStatus = (typeof TASK_STATUSES)[number];

export const isClosed = (status: TaskStatus): boolean =>
  status === "done" || status === "declined" || status === "cancelled";
