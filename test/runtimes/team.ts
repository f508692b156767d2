import type { TestContext } from "vitest";
import { startReceiver } from "../fakes/receiver.ts";
import { Deployment, tokenOf } from "../process/harness.ts";

/**
 * Starts the built Watchbill with the owner `lead`, and the agent `juno` for a test to post as. `agents` are added to
 * juno, and any other key replaces that of the config. `pages()` gives what lead's pager has received, oldest first.
 */
export async function startTeam(
  context: Pick<TestContext, "onTestFinished">,
  { agents = {}, lead = {}, ...config } = {},
) {
  const pager = await startReceiver();
  context.onTestFinished(pager.close);
  const pagers = [{ type: "webhook", url: pager.url, secret: "a secret for the test pager" }];
  const deployment = await Deployment.create(context, {
    rooms: { work: {} },
    owners: { lead: { token: tokenOf("lead"), pagers, ...lead } },
    agents: { juno: { owner: "lead", token: tokenOf("juno") }, ...agents },
    ...config,
  });
  const server = await deployment.start();
  const pages = () => pager.requests.filter(({ json }) => json.type === "page.trigger").map(({ json }) => json.data);
  return { deployment, server, pages };
}
