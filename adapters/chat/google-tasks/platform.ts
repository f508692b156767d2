import { z } from "zod";
import { REFEREE } from "../../../protocols/core/team.ts";
import { httpUrl } from "../../http/settings.ts";
import type { ChatSetup, Platform } from "../port.ts";

const credential = (what: string): z.ZodString => z.string().trim().min(1, `must be ${what}`);

const settings = z.strictObject({
  clientId: credential("the OAuth client's id"),
  clientSecret: credential("the OAuth client's secret"),
  refreshToken: credential("a refresh token with the Tasks scope"),
  apiRoot: httpUrl.transform((url) => url.replace(/\/+$/, "")).optional(),
  tokenUrl: httpUrl.optional().describe("The OAuth token endpoint. With apiRoot, the default is /token there."),
  pollSeconds: z
    .number()
    .min(0.05)
    .max(3600)
    .optional()
    .describe("How often each list is read. By default 15, or more where many lists would spend the quota."),
});

const LIST_ID = "must be a task list's id, not its name: watchbill doctor shows the ids";
const address = z.strictObject({
  list: z
    .string()
    .trim()
    .regex(/^(?:@default|[\w=:-]+)$/, LIST_ID),
});

export type GoogleTasksSettings = z.output<typeof settings>;
export type GoogleTasksAddress = z.output<typeof address>;
export type GoogleTasksSetup = ChatSetup<GoogleTasksSettings, GoogleTasksAddress>;
export type Members = GoogleTasksSetup["members"];

export const googleTasks: Platform<GoogleTasksSettings, GoogleTasksAddress> = {
  name: "google-tasks",
  title: "Google Tasks",
  accountsAreLabels: true,
  isPolled: true,
  settings,
  address,
  account: z
    .string()
    .trim()
    .regex(/^[\p{L}\p{N}][\p{L}\p{N}\p{M}_. -]{0,63}$/u, "must be the name that the agent writes after From:")
    .refine((label) => label.toLowerCase() !== REFEREE, "is the referee's own label: choose another"),
  secrets: ({ clientSecret, refreshToken }) => [clientSecret, refreshToken],
  load: () => import("./adapter.ts"),
};
