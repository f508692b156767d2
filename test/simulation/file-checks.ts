import type { IntendedMessage } from "./traffic.ts";
import type { World } from "./world.ts";

/** Puts one or two files on every third remark in a chat. */
export function filesFor(saying: IntendedMessage, number: number) {
  if (!saying.mark || number % 3 !== 0) return undefined;
  saying.files = [`shot${number}.png`, `trace${number}.png`].slice(0, 1 + (number % 2));
  return saying.files.map((name) => ({ id: `id of ${name}`, name, type: "image/png", size: number }));
}

/** Each file is stored once, on its own message, and no platform shows that message's words without naming the file. */
export function fileFaults({ platforms }: World, sayings: readonly IntendedMessage[], messages): string[] {
  return sayings.flatMap(({ mark, text: said, files = [], edited }) => {
    if (!mark) return [];
    const stored = messages.find(({ text }) => text.includes(mark))?.attachments?.map(({ name }) => name) ?? [];
    if (stored.join() !== files.join()) return `${mark} had the files [${files}], and [${stored}] were stored`;
    // The first version of an edited message had no file, and the last part of a long relay may fail alone.
    return (edited || said.length > 150 ? [] : platforms).flatMap((platform) => {
      const relay = platform.messages().find(({ text }) => text.includes(`]: This is ${mark}`));
      const unnamed = relay ? files : [];
      return unnamed.flatMap((name) => (relay.text.includes(name) ? [] : `${name} is not named on ${platform.name}`));
    });
  });
}
