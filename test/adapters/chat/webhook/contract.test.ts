import { GATEWAY_SECRET, startGateway } from "../../../fakes/gateway.ts";
import { chatContract } from "../contract.ts";
import { agent, connect, owner } from "./fixture.ts";

chatContract("The webhook", async () => {
  const gateway = await startGateway();
  const said = new Map();
  return {
    lacks: ["socket"],
    room: "work",
    agent,
    owner,
    secrets: [GATEWAY_SECRET],
    limit: 500,
    connect: () => connect({ ...gateway.settings, maxLength: 500, pingSeconds: 0.2 }),
    say(who, text, replyTo) {
      const id = `m${said.size}`;
      const sender = { id: { agent, owner }[who].account };
      said.set(id, { id, channel: "work", sender, text, replyTo, at: new Date() });
      gateway.deliver("message", said.get(id));
      return id;
    },
    edit: (id, text) => gateway.deliver("message", { ...said.get(id), text, editedAt: new Date() }),
    redeliver: (id) => gateway.deliver("message", said.get(id)),
    confirmed: (id) => gateway.confirmed.includes(id),
    reactions: (id) => gateway.reactions.filter((each) => each.id === id).map(({ mark }) => mark),
    press(label) {
      const { command } = gateway.posts.at(-1).buttons.find((button) => button.label === label);
      gateway.deliver("button", { sender: { id: owner.account }, command });
    },
    posted: () =>
      gateway.posts.map(({ spans, notify, buttons, pinned, to, replyTo }) => ({
        text: spans.map(({ text }) => text).join(""),
        styled: spans.filter(({ type }) => ["bold", "code", "link"].includes(type)).map(({ text }) => text),
        notified: notify,
        buttons: buttons.map(({ label }) => label),
        pinned,
        directTo: to.user,
        replyTo,
      })),
    failNextSend: (how) => Object.assign(gateway.state, { nextSend: how }),
    revokeToken: () => Object.assign(gateway.state, { secret: "whsec_c29tZWJvZHkgZWxzZSdzIHNlY3JldCBrZXk=" }),
    close: gateway.close,
  };
});
