import { z } from "zod";
import type { Platform } from "../../adapters/chat/port.ts";
import { DEFAULT_COUNTS, DEFAULT_DURATIONS } from "../../protocols/core/rule-defaults.ts";
import { PRIORITIES } from "../../protocols/records/task-status.ts";
import { LONGEST_CONTEXT, LONGEST_TITLE } from "../../protocols/tasks/create-offer.ts";
import { DAY, MINUTE, SECOND } from "../../protocols/time/duration.ts";
import { PLATFORMS } from "../adapters.ts";
import { gatewayLines } from "./gateway-lines.ts";
import {
  baseUrl,
  dailyWindow,
  duration,
  nonEmptyText,
  textList,
  timeOfDay,
  timezone,
  webUrl,
} from "./value-schemas.ts";

const LONGEST = 3650 * DAY;
/** At zero, a rule that repeats would never stop, and nothing would be kept. */
const NEVER_ZERO = /Every$|^retention$/;
const MAY_BE_NONE = new Set(["pageAllTimes", "rebuttals"]);

const durationRule = (key: string): z.ZodType<number, string> => duration(NEVER_ZERO.test(key) ? 1 : 0, LONGEST);
const countRule = (key: string): z.ZodNumber => z.int().min(MAY_BE_NONE.has(key) ? 0 : 1);

const rules = z.strictObject({
  ...Object.fromEntries(Object.keys(DEFAULT_DURATIONS).map((key) => [key, durationRule(key).optional()])),
  ...Object.fromEntries(Object.keys(DEFAULT_COUNTS).map((key) => [key, countRule(key).optional()])),
});

const standupPolicy = z.strictObject({
  every: duration(MINUTE, DAY).optional(),
  activeHours: dailyWindow.optional(),
  onlyWithTask: z.boolean().optional(),
});
const standups = z.union([z.boolean(), standupPolicy], { error: "must be false, or a section such as { every: 30m }" });

const textOfAtMost = (most: number): z.ZodString => nonEmptyText.max(most, `must have at most ${most} characters`);

const routine = z.strictObject({
  cron: z.string({ error: 'must be a cron expression in quotes, such as "0 9 * * 1-5"' }).trim(),
  to: z.string({ error: "must be the handle of one agent or owner" }),
  task: textOfAtMost(LONGEST_TITLE),
  priority: z.string().toUpperCase().pipe(z.enum(PRIORITIES)).prefault("P3"),
  context: textOfAtMost(LONGEST_CONTEXT).optional(),
  deadline: textOfAtMost(200).optional(),
  from: nonEmptyText.optional(),
});

const HOST = /^(?:[\w.-]+|\[?[\da-f]*:[\da-f]*:[\da-f:.]*\]?)$/i;

const http = z.strictObject({
  host: nonEmptyText
    .regex(HOST, "must be a bare address or host name, such as 127.0.0.1")
    .transform((host) => host.replace(/[[\]]/g, ""))
    .prefault("127.0.0.1"),
  port: z.int().min(0).max(65_535).default(8470),
  publicUrl: baseUrl.optional(),
  allowedHosts: textList
    .refine((hosts) => hosts.every((host) => !/[/*\s]/.test(host)), "must be whole host names, such as example.com")
    .transform((hosts) => hosts.map((host) => host.toLowerCase()))
    .prefault([]),
  advertiseUrl: baseUrl.optional(),
});

export const deadManSchema = z.strictObject({ url: webUrl, every: duration(1, DAY).prefault("1m") });

/** The keys of `wake` that every method has. The rest are the method's own. */
export const wakeKeys = {
  type: nonEmptyText.toLowerCase(),
  perHour: z.int().min(1).optional(),
  checksInEvery: duration(SECOND, LONGEST).optional(),
  hearsChat: z.enum(["mention", "handle", "never"], { error: "must be mention, handle or never" }).optional(),
};

/** How to treat the parts of a config that describe the outside world. */
export interface AdapterSchemas<Wake, Pager> {
  section(schema: z.ZodType): z.ZodType;
  readonly wake: z.ZodType<Wake>;
  readonly pager: z.ZodType<Pager>;
}

/** The whole file. Its type is inferred, since spelling it out would repeat the schema. */
export function configSchema<Wake, Pager>(parts: AdapterSchemas<Wake, Pager>) {
  const perPlatform = (part: (platform: Platform) => z.ZodType): Record<never, never> =>
    Object.fromEntries(PLATFORMS.map((platform) => [platform.name, parts.section(part(platform)).optional()]));
  const identity = { token: nonEmptyText.optional(), ...perPlatform(({ account }) => account) };
  const room = z.strictObject({
    mirror: z
      .union([z.boolean(), z.enum(["work", "decisions"])], { error: "must be true, false or work" })
      .default(false),
    ...perPlatform(({ address }) => address),
  });
  const owner = z.strictObject({
    ...identity,
    quietHours: dailyWindow.optional(),
    pagers: z.array(parts.pager).default([]),
  });
  const agent = z.strictObject({
    owner: z.string({ error: "must be the handle of one of the owners" }),
    ...identity,
    domains: textList.prefault([]),
    aliases: textList.prefault([]),
    wake: parts.wake.optional(),
    standups: standups.optional(),
    hosted: z.boolean().default(false).describe("It signs in through OAuth, and so has an inbox without a token."),
    reportOnly: z.boolean().default(false),
    maxReplies: z.int().min(1).optional(),
  });
  return z.strictObject({
    $schema: z.string().optional(),
    team: nonEmptyText
      .regex(/^[^\r\n\t]{1,64}$/, "must be one line of at most 64 characters")
      .default("team")
      .describe("The team's name."),
    timezone: timezone.prefault("UTC").describe("The IANA zone of deadlines, standups, quiet hours and the digest."),
    store: nonEmptyText.default("./watchbill.db").describe("A SQLite file, or a Redis URL."),
    http: http.prefault({}).describe("Where the API, MCP and the dashboard listen."),
    standups: standups.default(true).describe("What every agent owes, unless it sets its own."),
    digest: z
      .union([z.boolean(), timeOfDay], { error: 'must be false, or a time of day such as "08:00"' })
      .default(true)
      .describe("When the daily digest is posted."),
    limits: z.strictObject({ postsPerMinute: z.int().min(1).default(600) }).prefault({}),
    platforms: z
      .strictObject(perPlatform(({ settings }) => settings))
      .prefault({})
      .describe("The credentials for each chat platform in use."),
    rooms: z.record(z.string(), room).prefault({}).describe("The first room that is not a mirror is the default."),
    owners: z.record(z.string(), owner).prefault({}).describe("The humans who answer for the agents, by handle."),
    agents: z.record(z.string(), agent).prefault({}).describe("The agents, by handle."),
    rules: rules.prefault({}).describe("Overrides of the rules' durations and counts."),
    routines: z.record(z.string(), routine).prefault({}).describe("Tasks that are handed out on a schedule, by name."),
    gatewayLines,
    houseRules: z.string().trim().optional().describe("The team's own instructions, added to each agent's brief."),
    deadMan: parts
      .section(deadManSchema)
      .optional()
      .describe("A monitor that raises the alarm when Watchbill stops calling it."),
  });
}

/** Leaves the outside parts unread, so that each can be checked, or wait for its secrets, by itself. */
export const outlineSchema = configSchema({
  section: () => z.unknown(),
  wake: z.looseObject(wakeKeys),
  pager: z.looseObject({ type: wakeKeys.type }),
});

export type ConfigOutline = z.output<typeof outlineSchema>;
export type AgentEntry = ConfigOutline["agents"][string];
export type OwnerEntry = ConfigOutline["owners"][string];

/** What a section holds under a platform's name, which the schema's type cannot know. */
export function platformEntry(section: object, platform: Platform): unknown {
  return (section as Record<string, unknown>)[platform.name];
}
