import fc from "fast-check";
import { expect, test } from "vitest";
import { TitleIndex } from "../../../protocols/matching/title-index.ts";
import { areSimilar, contentStems, mentionsDomain, titleKey } from "../../../protocols/matching/titles.ts";

test("titles are the same but for case, spacing, quotes and end punctuation", () => {
  expect(titleKey(" “Rotate  the\u00a0KEYS”. ")).toBe(titleKey("rotate the keys"));
  expect(titleKey("job 1")).not.toBe(titleKey("job 11"));
  expect(titleKey("port to C++")).not.toBe(titleKey("port to C#"));
});

test.each([
  ["TLS certificate renewal", "renew the TLS cert", true],
  ["cert renewed", "renew the TLS cert", true],
  ["built images", "build the image", true],
  ["staging deployment", "deploy to staging", true],
  ["fixed the login bug", "fix login bug 123", true],
  ["证书更新", "更新TLS证书", true],
  ["сертификат обновить", "обновить сертификат сайта", true],
  ["backed up the db", "db backup", true],
  ["set up CI", "CI setup", true],
  ["log cleanup", "clean up logs", true],
  ["verify backups", "backup verification", true],
  ["optimise queries", "query optimization", true],
  ["renew the TLS certificate", "cert renewal", true],
  ["back up the databases", "db backup", true],
  ["update the documentation", "docs updated", true],
  ["configure the proxy", "proxy config", true],
  ["write the report", "write the repo", false],
  ["analyze logs", "log analysis", true],
  ["back up the db", "back up the wiki", false],
  ["fix bug 123", "fix bug 124", false],
  ["release build v1.2", "release build v1.3", false],
  ["renew the domain", "renew the cert", false],
  ["plan A", "plan B", false],
  ["the one for the team", "the key for the door", false],
  ["🚀", "🔥", false],
])("%s and %s: %s", (a, b, expected) => {
  expect(areSimilar(a, b)).toEqual(expected);
  expect(areSimilar(b, a)).toEqual(expected);
});

test("a domain is mentioned by all of its stems", () => {
  expect(mentionsDomain("Researching two browsers", ["oauth", "browser"])).toBe(true);
  expect(mentionsDomain("retrain the machine learning model", ["Machine-Learning"])).toBe(true);
  expect(mentionsDomain("reboot the machine", ["machine learning", "", "boot"])).toBe(false);
});

test("the index forgets a title once it is removed or replaced", () => {
  const index = new TitleIndex();
  for (const id of ["T1", "T2", "T3"]) index.add(id, "Rotate keys");
  index.remove("T1", "Rotate keys");
  index.add("T2", "prune images");
  index.remove("T2", "Rotate keys");
  expect([...index.findSame("rotate keys.")]).toEqual(["T3"]);
  expect(index.findClosest("images pruned", () => true)).toEqual(["T2"]);
});

test("the index finds what a scan would", () => {
  const title = fc
    .array(fc.constantFrom(..."deploy service keys rotate cert wiki db the 1 2 3".split(" ")), {
      minLength: 1,
      maxLength: 6,
    })
    .map((words) => words.join(" "));
  const task = fc.record({ title, removed: fc.boolean(), accepted: fc.boolean() });
  fc.assert(
    fc.property(fc.array(task, { maxLength: 60, size: "max" }), title, (tasks, text) => {
      const index = new TitleIndex();
      for (const [id, each] of tasks.entries()) index.add(`${id}`, each.title);
      for (const [id, each] of tasks.entries()) if (each.removed) index.remove(`${id}`, each.title);
      const wanted = contentStems(text);
      const ranks = tasks.map((each) => {
        if (each.removed || !each.accepted || !areSimilar(text, each.title)) return 0;
        const stems = contentStems(each.title);
        const shared = stems.filter((stem) => wanted.includes(stem)).length;
        return (1000 * shared) / Math.min(stems.length, wanted.length) + shared;
      });
      const best = ranks.flatMap((rank, id) => (rank > 0 && rank === Math.max(...ranks) ? [`${id}`] : []));
      const found = index.findClosest(text, (id) => tasks[id].accepted);
      expect(new Set(found).size).toBe(Math.min(4, best.length));
      expect(best).toEqual(expect.arrayContaining(found));
    }),
    { seed: 3, numRuns: 500 },
  );
});

test("among many titles alike, only the answers are put to the caller", () => {
  const index = new TitleIndex();
  for (let n = 0; n < 2000; n++) index.add(`T${n}`, `deploy service ${n}`);
  const asked = (text) => {
    const ids = [];
    index.findClosest(text, (id) => ids.push(id) > 0);
    return ids;
  };
  expect(asked("service 1711 deployed")).toEqual(["T1711"]);
  expect(asked("deploy service 99999")).toEqual([]);
  expect(asked("service deployed")).toHaveLength(4);
});
