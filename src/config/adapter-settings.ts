import type { ZodType } from "zod";
import type { Platform } from "../../adapters/chat/port.ts";
import type { PagerKind } from "../../adapters/pagers/port.ts";
import type { WakeMethod } from "../../adapters/wake/port.ts";
import type { Handle, Member } from "../../protocols/core/team.ts";
import { PAGER_KINDS, PLATFORMS, WAKE_METHODS } from "../adapters.ts";
import type { Checker } from "./checker.ts";
import type { Config } from "./config.ts";
import type { ConfigPath } from "./document.ts";
import { type AgentEntry, type OwnerEntry, platformEntry, wakeKeys } from "./schema.ts";
import { quoteSafely, suggestFix } from "./suggestion.ts";
import { formatPath } from "./zod-issues.ts";

export const NO_WAKE = "none";

interface Configurable {
  readonly settings: ZodType;
  secrets(settings: unknown): string[];
}

/** Hands each adapter its part of a config, and gathers the settings and their secrets. */
export class AdapterSettings {
  readonly wakes = new Map<Handle, { method: WakeMethod; settings: unknown }>();
  readonly pagers = new Map<Handle, { kind: PagerKind; settings: unknown }[]>();
  readonly secrets: string[] = [];
  private readonly checker: Checker;

  constructor(checker: Checker) {
    this.checker = checker;
  }

  /** Returns the agent's hourly budget, if it has a wake method. */
  addWake(handle: Handle, wake: NonNullable<AgentEntry["wake"]>, path: ConfigPath): number | undefined {
    const { type, perHour, checksInEvery: _, hearsChat: __, ...own } = wake;
    if (type === NO_WAKE) {
      for (const key of Object.keys(own)) {
        const cause = `unknown key ${quoteSafely(key)} in ${formatPath(path)}, whose type is ${NO_WAKE}`;
        this.checker.report([...path, key], cause, suggestFix(key, ["checksInEvery", "hearsChat"]));
      }
      return undefined;
    }
    const method = this.ofType(WAKE_METHODS, type, path, [NO_WAKE]);
    if (!method) return undefined;
    const settings = this.settings(method, own, path, Object.keys(wakeKeys));
    if (settings !== undefined) this.wakes.set(handle, { method, settings });
    const { usual, most = Number.POSITIVE_INFINITY } = method.perHour;
    if (perHour !== undefined && perHour > most) {
      const at = [...path, "perHour"];
      this.checker.report(at, `${formatPath(at)} is more than ${type} allows`, `Lower it to ${most} or less`);
    }
    return perHour ?? usual;
  }

  addPagers(handle: Handle, entries: OwnerEntry["pagers"], path: ConfigPath): void {
    const pagers = entries.flatMap(({ type, ...own }, index) => {
      const kind = this.ofType(PAGER_KINDS, type, [...path, index]);
      const settings = kind && this.settings(kind, own, [...path, index], ["type"]);
      return kind && settings !== undefined ? [{ kind, settings }] : [];
    });
    if (pagers.length > 0) this.pagers.set(handle, pagers);
  }

  platforms(
    section: object,
    addresses: ReadonlyMap<Platform, ReadonlyMap<string, unknown>>,
    roster: readonly Member[],
  ): Config["platforms"] {
    return new Map(
      PLATFORMS.flatMap((platform) => {
        const typed = platformEntry(section, platform);
        const settings = typed === undefined ? undefined : this.settings(platform, typed, ["platforms", platform.name]);
        if (settings === undefined) return [];
        const members = roster.flatMap(({ handle, role, accounts }) => {
          const account = accounts[platform.name];
          return account === undefined ? [] : [{ handle, role, account }];
        });
        const setup = { settings, members, rooms: addresses.get(platform) ?? new Map() };
        return [[platform.name, { platform, setup }]];
      }),
    );
  }

  private settings(adapter: Configurable, typed: unknown, path: ConfigPath, siblings?: readonly string[]): unknown {
    const settings = this.checker.parse(adapter.settings, typed, path, siblings);
    if (settings !== undefined) this.secrets.push(...adapter.secrets(settings));
    return settings;
  }

  private ofType<Kind extends { readonly type: string }>(
    kinds: readonly Kind[],
    type: string,
    path: ConfigPath,
    others: readonly string[] = [],
  ): Kind | undefined {
    const kind = kinds.find((each) => each.type === type);
    if (!kind) {
      const cure = suggestFix(type, [...kinds.map((each) => each.type), ...others]);
      this.checker.report([...path, "type"], `unknown type ${quoteSafely(type)} in ${formatPath(path)}`, cure);
    }
    return kind;
  }
}
