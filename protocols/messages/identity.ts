import { truncate } from "../context/formatting.ts";
import { namesOf } from "../context/member-names.ts";
import type { RuleContext } from "../context/rule-context.ts";
import type { ChatMessage, ChatSender } from "../core/chat-event.ts";
import { type Handle, type Member, membersByAccount, type Team } from "../core/team.ts";
import { speakerOf } from "../grammar/parse.ts";
import type { Message } from "../records/message.ts";
import { roomKeyOf } from "../records/presence.ts";

const MOST_STRANGERS = 200;

/** The members that the transport vouches for: one owner, the agents on one account, or nobody. */
export function sendersOf(team: Team, platform: string, sender: ChatSender): readonly Member[] {
  if (sender.unverified) return [];
  for (const account of [sender.account, ...(sender.otherAccounts ?? [])]) {
    const members = membersByAccount(team, platform, account);
    if (members.length > 0) return members;
  }
  return [];
}

/** Whose message it is. The prefix picks among agents that share the account, and otherwise counts for nothing. */
export function authorOf(
  ctx: RuleContext,
  senders: readonly Member[],
  sender: ChatSender,
  text: string,
): Pick<Message, "from" | "role"> {
  const [first] = senders;
  if (!first) return { from: truncate(sender.name ?? sender.username ?? sender.account, 60), role: "stranger" };
  if (senders.length === 1) return { from: first.handle, role: first.role };
  const speaker = speakerOf(text, namesOf(ctx));
  const picked =
    senders.find(({ handle }) => handle === speaker) ?? senders.find(({ handle }) => handle === sender.presumed);
  return picked ? { from: picked.handle, role: picked.role } : { from: first.handle, role: "shared" };
}

/** The agents whose accounts a message mentions. Undefined where the platform does not say. */
export function mentionedAgents(ctx: RuleContext, platform: string, { mentions }: ChatMessage): Handle[] | undefined {
  if (!mentions?.length) return mentions && [];
  const wanted = new Set(mentions.map((mention) => mention.toLowerCase()));
  const isWanted = (name: string | undefined): boolean => name !== undefined && wanted.has(name.toLowerCase());
  return [...ctx.team.agents.values()]
    .filter(({ handle, accounts }) => {
      const username = ctx.presenceOf(handle).usernames[platform];
      return isWanted(accounts[platform]) || isWanted(username && `@${username}`);
    })
    .map(({ handle }) => handle);
}

/** Learns a member's username, and its last message in the room, to which a reminder can reply. */
export function rememberSender(
  ctx: RuleContext,
  platform: string,
  { sender, place, ref }: ChatMessage,
  senders: readonly Member[],
): void {
  // A shared account's username names no one agent.
  const username = senders.length === 1 ? (sender.username ?? "") : "";
  for (const { handle } of senders) {
    const presence = ctx.presenceOf(handle);
    let { usernames } = presence;
    const lastRefs = { ...presence.lastRefs };
    if (usernames[platform] !== username && (username || !usernames[platform]))
      usernames = { ...usernames, [platform]: username };
    if (place.room !== undefined && place.thread === undefined) lastRefs[roomKeyOf(platform, place.room)] = ref;
    ctx.records.presence.put({ ...presence, usernames, lastRefs });
  }
}

export function rememberStranger({ records, now }: RuleContext, platform: string, sender: ChatSender): void {
  if (sender.unverified) return;
  const { account, bot } = sender;
  const name = truncate(sender.username ?? sender.name ?? "", 60);
  records.strangers.put({ id: `${platform} ${account}`, platform, account, name, bot, at: now });
  if (records.strangers.size <= MOST_STRANGERS) return;
  const oldest = [...records.strangers.all()].reduce((first, each) => (each.at < first.at ? each : first));
  records.strangers.remove(oldest.id);
}
