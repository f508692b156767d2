import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "vitest";
import { openStore } from "../../src/store/open.ts";
import { redisMissing, startRedis } from "../fakes/redis-server.ts";
import { Deployment, handoff, tokenOf, until } from "./harness.ts";

const TEAM = {
  owners: { lead: { token: tokenOf("lead") } },
  agents: Object.fromEntries(["juno", "atlas"].map((name) => [name, { owner: "lead", token: tokenOf(name) }])),
};

describe.concurrent("the built command", () => {
  test("names a damaged record wherever it is met, and repairs it", async (context) => {
    const { expect } = context;
    const deployment = await Deployment.create(context, TEAM);
    const run = async (...args) => {
      const command = deployment.spawn(args);
      return { code: await command.exited, said: command.stdout + command.stderr };
    };
    const first = await deployment.start();
    for (const title of ["renew the cert", "tidy the wiki"]) await deployment.post("juno", handoff("atlas", title));
    await deployment.post("atlas", "[DONE: T1]");
    await first.kill();
    const [closed, open] = ["c/task/T0000000001", "o/task/T0000000002"];
    const store = await openStore({ location: join(deployment.directory, "watchbill.db"), team: "acme" });
    const good = await store.get([closed, open]);
    await store
      .commit([closed, open].map((key, i) => [key, good[i].replace('"P2"', "7")]))
      .finally(() => store.close());

    const [started, doctor, shown] = await Promise.all([run("run"), run("doctor", "--json"), run("repair", open)]);
    expect(started).toEqual({
      code: 2,
      said: expect.stringMatching(/^watchbill: .*T0000000002 is damaged \(priority: .*repair.*\n$/),
    });
    expect(doctor).toMatchObject({ code: 1, said: expect.stringContaining(`${closed} is damaged (priority`) });
    const repairWith = (json) => {
      writeFileSync(join(deployment.directory, "task.json"), json);
      return run("repair", open, "--with", "task.json");
    };
    expect(await repairWith(shown.said)).toMatchObject({ code: 2, said: expect.stringContaining("not valid either") });
    expect(await repairWith(good[0])).toMatchObject({
      code: 2,
      said: expect.stringContaining(`belongs under ${closed}`),
    });
    expect(await repairWith(shown.said.replace('"priority":7', '"priority":"P3"'))).toMatchObject({ code: 0 });

    const second = await deployment.start();
    expect(await deployment.call("/v1/tasks/T2", { as: "lead" })).toMatchObject({ body: { priority: "P3" } });
    const detail = expect.stringContaining(`${closed} is damaged (priority`);
    expect(await deployment.call("/v1/tasks/T1", { as: "lead" })).toMatchObject({ status: 500, body: { detail } });
    await second.kill();
    expect(await run("repair", closed, "--remove")).toMatchObject({
      code: 0,
      said: expect.stringContaining("renew the cert"),
    });
  });

  test.skipIf(redisMissing)(
    "notices a Redis that is flushed, while it runs and while it is stopped",
    async (context) => {
      const { expect } = context;
      const redis = await startRedis();
      context.onTestFinished(() => redis.stop());
      const deployment = await Deployment.create(context, { ...TEAM, store: redis.url });
      const nextTask = async () =>
        Number((await deployment.post("juno", handoff("atlas", "renew the cert"))).body.about[0].slice(1));
      const loss = [{ urgent: true, summary: expect.stringContaining("lost all of its data. It held 1 open task") }];
      const server = await deployment.start();
      expect(await nextTask()).toBe(1);

      await redis.call("FLUSHALL");
      await until(() => server.stderr.includes("has lost data"));
      expect(await until(() => deployment.list("incidents"))).toMatchObject(loss);
      const second = await nextTask();
      expect(second).toBeGreaterThan(10_001);

      await server.kill("SIGTERM");
      await redis.call("FLUSHALL");
      await deployment.start();
      expect(await deployment.list("incidents")).toMatchObject(loss);
      expect(await nextTask()).toBeGreaterThan(second);
    },
  );
});
