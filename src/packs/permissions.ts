import { spawnSync } from "node:child_process";
import { statSync } from "node:fs";
import { dirname } from "node:path";

/** Who can read a pack, besides the user who made it. */
export type PackReaders = "everyone" | "group" | "maker";

/** The mode bits that each leaves in place. */
export const MODE_MASKS: Record<PackReaders, number> = { everyone: 0o7777, group: 0o7770, maker: 0o7700 };

/** Whether the group and other users both have these rights, given as the bits for others. */
export function isOpenToAll(path: string, rights: number): boolean {
  const wanted = rights | (rights << 3);
  return (statSync(path).mode & wanted) === wanted;
}

/** Whether every user can pass through each folder above `path`. */
export function isReachableByAll(path: string): boolean {
  const parent = dirname(path);
  return parent === path || (isOpenToAll(parent, 0o1) && isReachableByAll(parent));
}

/** Node can change a file's group only by number, and cannot look a name up. */
export function giveToGroup(folder: string, group: string): void {
  const { status, stderr, error } = spawnSync("chgrp", ["-R", "--", group, folder], { encoding: "utf8" });
  if (status === 0) return;
  const cause = error?.message ?? stderr.split("\n")[0];
  throw new Error(`The pack cannot be given to the group ${group} (${cause}). Name a group that you belong to.`);
}
