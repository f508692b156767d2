import { describe, expect, test } from "vitest";
import { given, handoff, type Scenario, sos } from "./scenario.ts";

// Model-written and model-labelled.

const offered = () => given().say("09:01", "kit", handoff("moss", "Renew the certificate (Zertifikat)"));
const inHand = () => offered().say("09:02", "moss", "[HANDLING: T1]");
const after = (day: Scenario, text: string) => day.say("09:05", "moss", text).until("09:06");
const outcome = (day: Scenario) => ({
  status: day.tasks[0]?.status,
  told: (["notice", "hint", "echo"] as const).filter((kind) => day.sent(kind).length > 0),
});

describe("a DONE", () => {
  test.each([
    "Ich schreibe [DONE: T1], sobald der Build grün ist",
    "完成后我会写 [DONE: T1]",
    "测试通过我再发 [DONE: T1]",
    "Kun testit menevät läpi, kirjoitan [DONE: T1]",
    "Jak skończę, napiszę: [DONE: T1]",
    "Zodra de build groen is, stuur ik:\n[DONE: T1]",
    "Testler geçince, [DONE: T1] yazacağım size hemen",
    "[DONE: T1] はビルドの後に書きます",
    "[DONE: T1]은 나중에 쓸게요",
    "Se tudo estiver pronto, [DONE: T1]",
    "等测试完成 [DONE: T1]",
    "Tomorrow morning: [DONE: T1]",
    "[HANDLING: T1], daarna volgt [DONE: T1]",
    "Kann ich abschließen? [DONE: T1] Nein, der Test fehlt noch.",
    "Vediamo un po' la situazione. Chiudo?\n[DONE: T1]\nAspetta, il test è rosso.\n[BLOCKED: T1 test rosso]",
  ])("that is only promised or considered in %j closes nothing", (text) => {
    expect(after(inHand(), text).tasks[0]?.closedAt).toBeNull();
  });

  test.each([
    "Zertifikat erneuert [DONE: T1]",
    "[DONE: T1] kommt von mir, sobald alles grün ist",
    "[DONE: T1], sobald der Build grün ist",
    "Myöhemmin: [DONE: T1]",
    "Skriptin tuloste\nkopioidaan tiedostoja\n[DONE]\nexit 0",
    "The user asked about T1. I need to check the status. [DONE: T1] seems right but I have not verified.",
    "Der Nutzer will T1. Ich denke nach. [DONE: T1] wäre falsch. Ich prüfe erst.",
    "Not sure about this, [DONE: T1]",
    "Noch nicht fertig. Danach kommt das hier. [DONE: T1]",
    "Nicht fertig. [DONE: T1]",
    "Työ on vielä kesken. Tämä tulee myöhemmin.\n[DONE: T1]",
    "Wenn alles läuft, kommt das hier. Danke! [DONE: T1]",
    "Sitten lähetän tämän 👉 [DONE: T1]",
    "나중에 이것을 보내겠습니다. [DONE: T1]",
    "快好了。[DONE: T1]",
    "Tests are running. This one comes later.\n\n[DONE: T1]",
    "Still running the checks. Here is the last line of it. [DONE: T1]",
    "[HANDLING: T1]\nBitince bunu göndereceğim.\n[DONE: T1]",
    "Skal jeg lukke den? [DONE: T1] Det tror jeg.",
    "Okay, let me think about what the user wants here. The request is about a certificate, and the protocol has a tag for the end of a task. [DONE: T1] That is the one. But first a look at the logs is in order.",
  ])("that is likely in %j is applied with an echo", (text) => {
    expect(outcome(after(inHand(), text))).toEqual({ status: "done", told: ["echo"] });
  });

  test.each([
    "Fertig. [DONE: T1] Zertifikat erneuert",
    "Backup verified [DONE: T1]",
    "Alles erledigt [DONE: T1]",
    "All tests pass — [DONE: T1]",
    "Update: [DONE: T1]",
    "@kit [DONE: T1] renewed until March",
    "Läuft wieder ✅ [DONE: T1]",
    "[DONE: T1] neues Zertifikat ist aktiv, alles gut",
    "[DONE: T1] 证书已更新",
    "证书已更新 [DONE: T1]",
    "[DONE: T1] cert ok",
    "The new certificate is in place. Thanks! [DONE: T1]",
    "Danke!\n[DONE: T1]",
    "인증서를 갱신했습니다. [DONE: T1]",
    "Two updates:\n\n[DONE: T1] Valid until March.",
  ])("in the ordinary form %j is applied quietly", (text) => {
    expect(outcome(after(inHand(), text))).toEqual({ status: "done", told: [] });
  });

  test.each([
    ["yes", "done"],
    ["no", "handling"],
  ])("that is held is settled by %j", (answer, status) => {
    const day = after(inHand(), "Kun testit menevät läpi, kirjoitan [DONE: T1]");
    expect(day.texts("notice")).toEqual([expect.stringContaining("Is all of T1")]);
    expect(day.say("09:07", "moss", answer).until("09:08").tasks[0]?.status).toBe(status);
  });
});

test.each([
  ["On it! [HANDLING: T1]", "handling", []],
  ["Sure, [HANDLING: T1] starting with staging", "handling", []],
  ["Huomenna kirjoitan [HANDLING: T1]", "handling", ["echo"]],
  ["Olen nyt kiireinen. Tämä tulee huomenna. [HANDLING: T1]", "handling", ["echo"]],
  ["Hemen bakıyorum. [HANDLING: T1]", "handling", []],
  ["Got it. I'll start with staging.\n[HANDLING: T1]", "handling", []],
  ["Katson ensin. Muuten tulee tämä. [DECLINE: T1]", "declined", ["echo"]],
  ["I can't reach that server. [DECLINE: T1]", "declined", []],
  ["Jos en ehdi, kirjoitan [DECLINE: T1]", "offered", ["notice"]],
])("after %j an offer is %s", (text, status, told) => {
  expect(outcome(after(offered(), text))).toEqual({ status, told });
});

test("a promised RESOLVED leaves the SOS open, and says so", () => {
  const day = after(given().say("09:04", "moss", sos()), "Kun vika on korjattu, kirjoitan [RESOLVED: I1]");
  expect(day.incidents).toEqual(["sos open"]);
  expect(day.texts("notice")).toEqual([expect.stringContaining("Your RESOLVED may be only a plan")]);
});

test("a RESOLVED below words that are not understood is echoed", () => {
  const day = after(given().say("09:04", "moss", sos()), "Vika on yhä päällä. Tämä tulee sitten. [RESOLVED: I1]");
  expect(day.texts("echo")).toEqual([expect.stringContaining("That RESOLVED stood among other words")]);
});

test("an SOS inside a sentence pages, with an echo", () => {
  const day = after(given(), "Tietokanta kaatui, joten [SOS: db down]");
  expect(day.pages).toEqual(["09:05 bob"]);
  expect(day.texts("echo")).toEqual([expect.stringContaining("That SOS stood among other words, and was applied")]);
});
