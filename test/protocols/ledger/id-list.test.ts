import fc from "fast-check";
import { expect, test } from "vitest";
import { compareIds, IdList } from "../../../protocols/ledger/id-list.ts";

const number = fc.integer({ min: 1, max: 3000 });

test("a list of thousands of ids agrees with a sorted array, whichever runs of them come and go", () => {
  const run = fc.record({ adds: fc.boolean(), from: number, length: number, step: fc.constantFrom(1, -1, 7) });
  fc.assert(
    fc.property(fc.array(run, { minLength: 3, maxLength: 8 }), number, number, (runs, skip, limit) => {
      const list = new IdList();
      const model = new Set<string>();
      for (const { adds, from, length, step } of runs) {
        for (let i = 0; i < length; i++) {
          const id = `T${(3000 + from + i * step) % 3000}`;
          if (adds) list.add(id);
          else list.remove(id);
          if (adds) model.add(id);
          else model.delete(id);
        }
        const sorted = [...model].sort(compareIds);
        expect(list.size).toBe(sorted.length);
        expect(list.slice(0, Infinity).join()).toBe(sorted.join());
        expect(list.slice(skip, limit).join()).toBe(sorted.slice(skip, skip + limit).join());
        expect(list.countUpTo(`T${skip}`)).toBe(sorted.filter((id) => Number(id.slice(1)) <= skip).length);
      }
    }),
    { seed: 5, numRuns: 30 },
  );
});
