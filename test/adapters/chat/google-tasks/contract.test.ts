import { connect } from "../../../../adapters/chat/google-tasks/adapter.ts";
import { notes, startGoogleTasks } from "../../../fakes/google-tasks.ts";
import { chatContract } from "../contract.ts";
import { members, setupOf } from "./fixture.ts";

const [agent, , owner] = members;

chatContract("Google Tasks", async () => {
  const google = await startGoogleTasks();
  const find = (id) => google.tasks.find((task) => task.id === id);
  return {
    lacks: ["confirmation", "socket", "reactions", "pins", "buttons", "direct", "mentions", "styles"],
    room: "work",
    agent,
    owner,
    secrets: [google.settings.clientSecret, google.settings.refreshToken, google.state.accessToken],
    limit: 8192,
    connect: () => connect(setupOf(google)),
    say: (who, text, replyTo = "") =>
      google.add({ notes: notes({ From: { agent, owner }[who].account, "Reply-To": replyTo }, text) }).id,
    edit: (id, text) => google.change(find(id), { notes: notes({ From: agent.account }, text) }),
    redeliver: (id) => google.change(find(id), {}),
    posted: () =>
      google.written.map((task) => ({
        text: task.notes.slice(task.notes.indexOf("\n\n") + 2),
        styled: [],
        notified: [],
        buttons: [],
        pinned: false,
        replyTo: /^Reply-To: (.*)$/m.exec(task.notes)[1],
      })),
    failNextSend: (how) => google.fail("insert", { "rate-limit": 429, "after-posting": "after", permanent: 400 }[how]),
    revokeToken: () => Object.assign(google.state, { revoked: true }),
    close: google.close,
  };
});
