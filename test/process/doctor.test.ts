import { describe, expect, it } from "vitest";
import { Deployment, until } from "./harness.ts";
import { JUNO, telegramTeam, WORK } from "./telegram-team.ts";

describe.concurrent("doctor", () => {
  it("exits 0 on warnings beside a running server, and takes none of its updates", async (context) => {
    const { telegram, deployment } = await telegramTeam(context);
    const server = await deployment.start();
    telegram.say(JUNO, "good morning", WORK);
    await until(
      async () => telegram.pending === 0 && (await deployment.call("/readyz")).body.platforms.telegram.state === "up",
    );
    const doctor = deployment.spawn(["doctor", "--json"]);
    telegram.say(JUNO, "[HANDLING: rotate the keys]", WORK);
    expect(await doctor.exited).toEqual(0);
    expect(doctor.stderr).toEqual("");
    const report = JSON.parse(doctor.stdout);
    expect(report).toMatchObject({ ok: true, failed: 0, warnings: 3 });
    expect(report.checks).toContainEqual({ section: "Server", status: "ok", what: "It hears Telegram" });
    expect(report.checks).toContainEqual({ section: "Traffic", status: "ok", what: "Heard on Telegram: juno" });
    await until(async () => (await deployment.list("tasks")).length === 1);
    expect(server.stdout + server.stderr).not.toContain("Cannot hear");
  });

  it("exits 1 on a page that could not be delivered, and gives the cure", async (context) => {
    const { deployment } = await telegramTeam(context, { started: false });
    await deployment.start();
    await deployment.post("vega", "[SOS: the database is gone]");
    await until(async () => (await deployment.call("/readyz")).body.outbox.undeliverable > 0);
    const doctor = deployment.spawn(["doctor"]);
    expect(await doctor.exited).toBe(1);
    expect(doctor.stdout).toMatch(/FAIL +1 message could not be delivered to lead on telegram\n +Cure: .*press Start/);
  });

  it("exits 1 without a config, and says how to make one", async (context) => {
    const doctor = (await Deployment.create(context)).spawn(["doctor"]);
    expect(await doctor.exited).toEqual(1);
    expect(doctor.stdout).toEqual(expect.stringContaining("watchbill init"));
  });
});
