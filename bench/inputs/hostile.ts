/** Each is repeated to fill a message, and would make some simple parser backtrack or rescan. */
export const HOSTILE = {
  "open brackets": "[",
  "unclosed tags": "[DONE: ",
  "nested tags": "[HANDLING: [x] ",
  "markup marks": "*_`~",
  "blank space": " \t",
  mentions: "@juno ",
  "sentence ends": "a. [",
  "field lines": "\n- Task: x",
  "code fences": "```\n",
  "block heads": "@atlas HANDOFF:\n",
};

export const KIB = 1024;

export const hostileText = (piece: string, kib: number): string =>
  `${"@atlas HANDOFF:\n".padEnd(kib * KIB - 1, piece)}x`;
