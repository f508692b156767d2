import { approvalTraffic } from "./approvals.ts";
import { filesFor } from "./file-checks.ts";
import { SECOND } from "./random.ts";
import { scheduleCommands } from "./schedules.ts";
import { WORK_ROOMS } from "./team.ts";
import { waitingScript } from "./waiting.ts";
import type { World } from "./world.ts";

/** One message that somebody meant to say, however many posts, edits and retries it took. */
export interface IntendedMessage {
  /** A word that only this message holds, in its last version. */
  readonly mark?: string;
  readonly text: string;
  /** The platform's id for its first post. */
  readonly ref: string;
  readonly from: string;
  readonly room: string;
  /** Absent for the API. */
  readonly platform?: string;
  readonly elapsed: number;
  /** Set where it came as a stub and an edit, or in two posts. */
  edited?: boolean;
  /** The names of the files on it. */
  files?: string[];
  /** The title of the task that it hands off. */
  readonly handoff?: string;
  /** The issue of its SOS. */
  readonly sos?: string;
  /** The number in that issue, where it is one of a counted series. */
  readonly counter?: number;
  /** Words of its ESCALATE that no other has. */
  readonly complaint?: string;
  /** The incident that an owner's command names by its id. */
  readonly typed?: string;
}

const WORDS = "amber birch cedar dune ember fjord grove heron".split(" ");

const handoffText = (to: string, title: string, priority: string) =>
  `@${to} HANDOFF:\n- Task: ${title}\n- Priority: ${priority}`;

const FILLER = "The logs from last night are long, and most of what they hold is noise. ";

/** What the team's members say and press, at random. */
export class Traffic {
  readonly #world: World;
  readonly #titles: string[] = [];
  #count = 0;

  constructor(world: World) {
    this.#world = world;
  }

  /** Somebody does something. Resolves once they are done. */
  async act() {
    const { random, team } = this.#world;
    if (random.odds(0.15)) return this.#answerPage();
    if (random.odds(0.12)) {
      const text = this.#command();
      return this.#say(random.pick([...team.owners.values()]), { text, typed: /I\d+/.exec(text)?.[0] });
    }
    const agent = random.pick([...team.agents.values()]);
    return this.#remark(agent, this.#statement(agent.handle, ++this.#count));
  }

  approvals() {
    return approvalTraffic(this.#world, this.#say.bind(this), this.#answerPage.bind(this));
  }

  /** The owners ask for cover and hand out tasks. */
  async schedules() {
    const { random } = this.#world;
    for (const { owner, text } of scheduleCommands(this.#world)) {
      await this.#say(owner, { text });
      await random.clock.sleep(random.between(0, 8 * SECOND));
    }
  }

  /** One agent sends dozens of SOS, another sends one, and the owners answer pages meanwhile. */
  async flood() {
    const { random, team } = this.#world;
    const [noisy, other] = team.agents.values();
    const counted = random.odds(0.5);
    const count = random.between(15, 45);
    const real = random.between(1, count);
    const said = [];
    for (let counter = 1; counter <= count; counter++) {
      const words = `the ${WORDS[counter % 8]} job of the ${WORDS[counter >> 3]} cluster has stopped and will not start`;
      const sos = counted ? `retry ${counter} failed` : words;
      said.push(this.#say(noisy, { sos, counter: counted ? counter : undefined, text: `[SOS: ${sos}]` }));
      if (counter === real) said.push(this.#say(other, { sos: "data is leaking", text: "[SOS: data is leaking]" }));
      await random.clock.sleep(random.between(0, 200));
    }
    for (let left = 2; left > 0; left--) {
      await random.clock.sleep(random.between(0, 8 * SECOND));
      said.push(this.#answerPage());
    }
    await Promise.all(said);
  }

  /** Work is handed off and finished during a long outage. One task is withdrawn, and a P1 comes last. */
  async backlog() {
    const { random, team, platforms } = this.#world;
    const [from, to] = team.agents.values();
    this.#world.outages++;
    const length = random.pick([30, 30, 30, 360]) * SECOND;
    const down = random.pick(platforms);
    const said = [down.goDown(length)];
    const withdrawn = this.#title();
    await this.#remark(from, { handoff: withdrawn, text: handoffText(to.handle, withdrawn, "P3") }, down.name);
    const urgent = this.#title();
    // A handoff that is repeated as a P1 must not pass its first version.
    if (random.odds(0.5))
      await this.#remark(from, { handoff: urgent, text: handoffText(to.handle, urgent, "P3") }, down.name);
    for (let left = random.between(0, 12); left > 0; left--) {
      const title = this.#title();
      await this.#say(from, { handoff: title, text: handoffText(to.handle, title, "P3") }, down.name);
      await this.#say(to, { text: `[DONE: ${title}]` }, down.name);
    }
    await this.#remark(from, { text: `[CANCEL: ${withdrawn}]` }, down.name);
    await random.clock.sleep(length - 10 * SECOND);
    said.push(this.#remark(from, { handoff: urgent, text: handoffText(to.handle, urgent, "P1") }, down.name));
    await Promise.all(said);
  }

  /** A task is taken and dropped while a P1 waits for it. */
  async waiting() {
    const { random, team, audit } = this.#world;
    const [from, to] = team.agents.values();
    const title = this.#title();
    await this.#remark(from, { handoff: title, text: handoffText(to.handle, title, "P3") });
    await random.clock.sleep(5 * SECOND);
    for (const { by, ...words } of waitingScript(this.#world, audit.taskIdOf(title) ?? "T1", this.#title())) {
      await this.#remark(by, words);
      await random.clock.sleep(random.between(1, 30) * SECOND);
    }
  }

  /** An agent misses a P1 and escalates it, the owners answer their pages, and then it all happens again. */
  async relapse() {
    const { random, team } = this.#world;
    const [from, to] = team.agents.values();
    const contested = this.#title();
    await this.#remark(to, { text: `[HANDLING: ${contested}]` });
    for (const agent of [to, from]) {
      const title = this.#title();
      const complaint = `gripe${++this.#count}q`;
      await this.#remark(from, {
        handoff: title,
        text: handoffText(to.handle, title, random.pick(["P1", "P1", "P2"])),
      });
      await this.#remark(agent, {
        complaint,
        text: `[ESCALATE: ${complaint}]\n- Issue: ${contested}\n- Parties: ${to.handle}`,
      });
      await random.clock.sleep(random.between(5, 25) * SECOND);
      for (const owner of team.owners.values()) await this.#answerPage(owner);
    }
  }

  /** The clock is set back an hour between two SOS of one agent. */
  async setBack() {
    const { random, team, timeline } = this.#world;
    const [agent] = team.agents.values();
    const raise = (sos: string) => this.#remark(agent, { sos, text: `[SOS: ${sos}]` });
    const first = raise(this.#title());
    await random.clock.sleep(random.between(0, 3 * SECOND));
    timeline.jump(-3600 * SECOND);
    await Promise.all([first, raise(this.#title())]);
  }

  /** No two titles share more than one word in three, so none is taken for another. */
  #title() {
    const number = ++this.#count;
    return `${this.#world.random.pick(["deploy", "check"])} unit${number}a part${number}b`;
  }

  /** Says something after a line of prose, by which its relays can be found. */
  #remark(agent, { text, ...meaning }, avoid?: string) {
    const mark = `remark${++this.#count}z`;
    const prose = `This is ${mark} of the day. ${this.#world.random.odds(0.15) ? FILLER.repeat(6) : ""}`;
    return this.#say(agent, { ...meaning, mark, text: `${prose}\n${text}` }, avoid);
  }

  #statement(from: string, number: number) {
    const { random, team } = this.#world;
    const peer = random.pick([...team.agents.keys()].filter((handle) => handle !== from));
    const known = random.pick(this.#titles.slice(-3)) ?? "sweep floors";
    const fresh = this.#title();
    if (random.odds(0.12)) return { sos: fresh, text: `🚨 SOS\n- Issue: ${fresh}\n- Impact: all of it` };
    if (random.odds(0.35)) {
      this.#titles.push(fresh);
      const deadline = random.odds(0.3) ? "\n- Deadline: in 1 minute" : "";
      const priority = random.pick(["P1", "P1", "P2", "P2", "P3", "P5"]);
      const text = handoffText(random.pick([peer, "all"]), fresh, priority) + deadline;
      return { handoff: fresh, text };
    }
    const task = `T${random.between(1, this.#titles.length + 1)}`;
    const text = random.pick([
      ...[`[HANDLING: ${task}]`, `[HANDLING: ${task}]`, `[HANDLING: ${known}]`, `[HANDLING: ${known}]`],
      ...[`[DONE: ${task}]`, `[BLOCKED: ${task} needs a key]`, `[RELEASE: ${task}]`, `[DECLINE: ${task} is not mine]`],
      ...[`[REOPEN: ${task}]`, `[ESCALATE: who decides ${task}]`, `[DECISION: use plan ${number}]`],
      ...[`@${peer} STATUS?`, `@${peer} how is it going?`, "📊 STANDUP\n- Current: reading\n- Next: writing"],
    ]);
    return { text };
  }

  #command() {
    const { random, team } = this.#world;
    const [incident, task] = [`I${random.between(1, 4)}`, `T${random.between(1, 4)}`];
    return random.pick([
      ...[`/ack ${incident}`, `/resolve ${incident} carry on`, `/snooze ${incident}`, `/cancel ${task}`, "/board"],
      ...[`/assign ${task} ${random.pick([...team.agents.keys()])}`, `/priority ${task} P1`, `/why ${task}`],
    ]);
  }

  /** An owner presses a button that it can see, replies to a page, or acknowledges all. */
  async #answerPage(owner = this.#world.random.pick([...this.#world.team.owners.values()])) {
    const { random, audit, platforms } = this.#world;
    const platform = random.pick(platforms.filter(({ name }) => owner.accounts[name]));
    if (!platform || random.odds(0.3)) return this.#say(owner, { text: "/ack all" });
    const account = owner.accounts[platform.name];
    const visible = platform.posts.filter(
      ({ to, buttons }) => buttons.length > 0 && (to.account ?? account) === account,
    );
    const page = random.pick(visible.slice(-3));
    if (!page) return;
    const sender = { account, bot: false };
    const id = `answer${++this.#count}`;
    if (page.to.type === "direct" && random.odds(0.25)) {
      random.trace(`${account} replies ok to ${page.ref}`);
      audit.said({
        text: "ok",
        ref: id,
        from: owner.handle,
        room: "",
        platform: platform.name,
        elapsed: random.clock.elapsed(),
      });
      const place = { direct: true, address: {} };
      const at = random.clock.now();
      return platform.raise({ type: "message", ref: id, place, sender, at, text: "ok", replyTo: page.ref }, true);
    }
    const { command } = random.pick([page.buttons[0], random.pick(page.buttons)]);
    random.trace(`${account} presses ${command}`);
    audit.pressed(platform.name, id, command);
    platform.raise({ type: "button", id, sender, command }, true);
  }

  /** With `avoid`, it is said in the work room, and on another platform than that if the member can. */
  async #say(member, { text, ...meaning }, avoid?: string) {
    const number = ++this.#count;
    const { random, team, audit, platforms } = this.#world;
    const ways = [...Object.keys(member.accounts), ...(member.hasToken ? [undefined] : [])];
    const way = random.pick(ways.length > 1 && avoid ? ways.filter((each) => each !== avoid) : ways);
    const room = avoid
      ? "work"
      : random.pick(WORK_ROOMS.filter((name) => !way || team.rooms.get(name).platforms.includes(way)));
    const at = random.clock.now();
    random.trace(`${member.handle} says in ${room} on ${way ?? "the API"}: ${text.replaceAll("\n", "⏎")}`);
    const saying: IntendedMessage = {
      ...meaning,
      text,
      ref: `said${number}`,
      from: member.handle,
      room,
      platform: way,
      elapsed: random.clock.elapsed(),
    };
    audit.said(saying);
    const platform = platforms.find(({ name }) => name === way);
    if (!platform) return this.#world.post(member.handle, { text, room, key: `key${number}` });

    const sender = { account: member.accounts[way], bot: member.role === "agent" };
    const event = { type: "message", ref: saying.ref, place: { room, direct: false, address: {} }, sender, at };
    const files = filesFor(saying, number);
    const cut = text.lastIndexOf("\n- ");
    if (cut > 0 && random.odds(0.2)) {
      // A long post, split by its sender.
      saying.edited = true;
      platform.raise({ ...event, text: text.slice(0, cut) });
      platform.raise({ ...event, ref: `${event.ref}b`, text: text.slice(cut + 1), files });
    } else if (meaning.mark && random.odds(0.25)) {
      // A stub, and then the edit that fills it in, which may come after the stub has been applied.
      saying.edited = true;
      platform.raise({ ...event, text: "Let me think about that" }, true);
      const ms = random.between(1, 4 * SECOND);
      await random.clock.sleep(ms);
      platform.raise({ ...event, text, files, editedAt: at + ms, missed: true }, true);
    } else platform.raise({ ...event, text, files }, true);
  }
}
