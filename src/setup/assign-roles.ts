import type { Handle, Team } from "../../protocols/core/team.ts";
import { normalizeName } from "../config/roster.ts";
import { type Discovery, type FoundAccount, type FoundPlace, suggestHandle } from "./discovery.ts";
import {
  type Address,
  configErrorOf,
  formatPlace,
  type GuidedPlatform,
  type InitPlan,
  readPlace,
  splitList,
} from "./init-plan.ts";
import { askOne, askSome, askText, showLine } from "./prompts.ts";

interface RoomRole {
  /** Absent where it is still to be asked. */
  readonly name?: string;
  readonly mirror: boolean;
}

function addRoom(plan: InitPlan, name: string, mirror: boolean, platform: GuidedPlatform, address: Address): void {
  plan.rooms.set(name, { mirror, places: { ...plan.rooms.get(name)?.places, [platform.name]: address } });
}

/** A room that another platform has can be joined, which makes the two one conversation. */
async function askRole(plan: InitPlan, platform: GuidedPlatform, place: FoundPlace): Promise<RoomRole | null> {
  const { label, room } = place;
  const usual = [
    { name: "work", mirror: false },
    { name: "humans", mirror: true },
  ];
  const planned = [...plan.rooms].map(([name, { mirror }]) => ({ name, mirror }));
  const named = new Map([...(room ? [room] : []), ...planned, ...usual].map((each) => [each.name, each]));
  const free = [...named.values()].filter(({ name }) => !plan.rooms.get(name)?.places[platform.name]);
  return askOne<RoomRole | null>(`What is ${label}?`, [
    ...free.map((role) => ({
      value: { name: role.name, mirror: plan.rooms.get(role.name)?.mirror ?? role.mirror },
      label: role.mirror
        ? `The mirror room "${role.name}", where people watch`
        : `The room "${role.name}", where agents work`,
      ...(plan.rooms.has(role.name) && { hint: "relayed between the platforms" }),
    })),
    { value: { mirror: false }, label: "Another room where agents work" },
    { value: { mirror: true }, label: "Another mirror room" },
    { value: null, label: "Not a room" },
  ]);
}

async function typeRooms(plan: InitPlan, platform: GuidedPlatform): Promise<void> {
  showLine(`No room is on ${platform.title} yet. To type one, give ${platform.guide.place.hint}.`, "info");
  const used = new Set<string>();
  for (const [name, mirror, purpose] of [
    ["work", false, "do the agents work"],
    ["humans", true, "will people watch"],
  ] as const) {
    const fault = (typed: string): string | undefined => {
      const address = readPlace(platform, typed);
      if (!address) return typed ? `That is not a place on ${platform.title}.` : undefined;
      return used.has(formatPlace(platform, address)) ? "That is the work room. Give another, or skip." : undefined;
    };
    const address = readPlace(platform, await askText(`Where ${purpose}?`, { hint: "Enter skips", fault }));
    if (!address) continue;
    used.add(formatPlace(platform, address));
    addRoom(plan, name, plan.rooms.get(name)?.mirror ?? mirror, platform, address);
  }
}

export async function assignRooms(plan: InitPlan, discovery: Discovery): Promise<void> {
  const { platform } = discovery.access;
  const isTaken = (name: string): boolean => plan.rooms.has(name) || /^(work|humans)$/.test(name);
  const fault = (name: string): string | undefined =>
    isTaken(name) ? "That name is taken." : configErrorOf({ rooms: { [name]: {} } });
  for (const place of discovery.places()) {
    const role = await askRole(plan, platform, place);
    if (role) addRoom(plan, role.name ?? (await askText("Its name", { fault })), role.mirror, platform, place.address);
  }
  if (![...plan.rooms.values()].some(({ places }) => places[platform.name])) await typeRooms(plan, platform);
}

/** A handle may be given again for the same member's account on another platform. */
async function askHandle(
  plan: InitPlan,
  role: "owners" | "agents",
  message: string,
  usual: string,
  platform?: GuidedPlatform,
): Promise<Handle> {
  const fault = (typed: string): string | undefined => {
    const handle = normalizeName(typed);
    if (!typed) return undefined;
    const same = plan[role].get(handle);
    const taken = same
      ? !platform || platform.name in same.accounts
      : plan.owners.has(handle) || plan.agents.has(handle);
    return taken ? `${handle} is taken. Choose another.` : configErrorOf({ owners: { [handle]: {} } });
  };
  const joinable = [...plan[role]].filter(([, { accounts }]) => platform && !(platform.name in accounts));
  const joining =
    joinable.length > 0 ? ` (or ${joinable.map(([handle]) => handle).join(", ")}, if they are the same)` : "";
  return normalizeName(await askText(message + joining, { usual, hint: usual || "Enter skips", fault }));
}

function isOwnerAccount(plan: InitPlan, platform: GuidedPlatform, account: string): boolean {
  return [...plan.owners.values()].some(({ accounts }) => accounts[platform.name] === account);
}

async function typeAccounts(plan: InitPlan, handle: Handle): Promise<Record<string, string>> {
  const accounts: Record<string, string> = {};
  for (const { platform } of plan.platforms) {
    const fault = (typed: string): string | undefined => {
      const { data, error } = platform.account.safeParse(typed);
      if (data === undefined) return typed ? `The id ${error?.issues[0]?.message}.` : undefined;
      return isOwnerAccount(plan, platform, data) ? "That is an owner's account." : undefined;
    };
    const question = `${handle}'s ${platform.title} id (${platform.guide.accountHint})`;
    const typed = await askText(question, { hint: "Enter if there is none", fault });
    if (typed) accounts[platform.name] = platform.account.parse(typed);
  }
  return accounts;
}

async function pick(
  message: string,
  accounts: readonly FoundAccount[],
  usual: (found: FoundAccount) => boolean,
): Promise<FoundAccount[]> {
  if (accounts.length === 0) return [];
  const options = accounts.map((found) => ({
    value: found,
    label: `${found.name} (${found.bot ? "bot" : "person"} ${found.account})`,
    hint: found.source,
  }));
  return askSome(message, options, accounts.filter(usual));
}

export async function assignOwners(plan: InitPlan, discoveries: readonly Discovery[]): Promise<void> {
  for (const discovery of discoveries) {
    const { platform } = discovery.access;
    const people = discovery.accounts().filter(({ bot }) => !bot);
    const question = `Who on ${platform.title} are owners? They are paged, and give the orders.`;
    for (const found of await pick(question, people, ({ likely }) => likely || people.length === 1)) {
      const handle = await askHandle(plan, "owners", `A handle for ${found.name}`, suggestHandle(found), platform);
      plan.owners.set(handle, { accounts: { ...plan.owners.get(handle)?.accounts, [platform.name]: found.account } });
    }
  }
  if (plan.owners.size > 0) return;
  const handle = await askHandle(plan, "owners", "Your handle, as the owner who is paged", "lead");
  plan.owners.set(handle, { accounts: await typeAccounts(plan, handle) });
}

async function addAgent(
  plan: InitPlan,
  handle: Handle,
  accounts: Record<string, string>,
  earlier?: Team,
): Promise<void> {
  const known = plan.agents.get(handle);
  if (known) return void Object.assign(known.accounts, accounts);
  const before = earlier?.agents.get(handle);
  const owners = [...plan.owners.keys()].sort((a, b) => Number(b === before?.owner) - Number(a === before?.owner));
  const [sole] = owners.length === 1 ? owners : [];
  const choices = owners.map((value) => ({ value }));
  const owner = sole ?? (await askOne(`Who answers for ${handle}?`, choices));
  const usual = before?.domains.join(", ") ?? "";
  const hint = usual || "such as: deploy, dns. Enter skips";
  const question = `${handle}'s domains, which settle who gets a task that two agents claim`;
  const domains = await askText(question, { usual, hint });
  plan.agents.set(handle, { owner, domains: splitList(domains), accounts });
}

export async function assignAgents(plan: InitPlan, discoveries: readonly Discovery[], earlier?: Team): Promise<void> {
  for (const discovery of discoveries) {
    const { platform } = discovery.access;
    const others = discovery.accounts().filter(({ account }) => !isOwnerAccount(plan, platform, account));
    const question = `Who on ${platform.title} are agents?`;
    for (const found of await pick(question, others, ({ bot, likely }) => bot && likely)) {
      const handle = await askHandle(plan, "agents", `A handle for ${found.name}`, suggestHandle(found), platform);
      await addAgent(plan, handle, { [platform.name]: found.account }, earlier);
    }
  }
  for (;;) {
    const which = plan.agents.size > 0 ? "Another agent's handle" : "An agent's handle";
    const handle = await askHandle(plan, "agents", `${which} (one outside the chat gets a token)`, "");
    if (!handle) return;
    await addAgent(plan, handle, await typeAccounts(plan, handle), earlier);
  }
}
