/** One of Codex's permission profiles. Its sandbox applies it to each command that the model runs. */
export interface Profile {
  readonly extends: string;
  readonly filesystem?: Readonly<Record<string, string>>;
  readonly network?: { readonly enabled: boolean };
}

/** Codex reads a path with one of these characters as a glob, and a glob matches only files. */
export function patternsFor(path: string): string[] {
  const escaped = path.replace(/[[\]*?]/g, "[$&]");
  return escaped === path ? [path] : [escaped, `${escaped}/**`];
}

/** Codex's settings that select the profile `name`, which is `base` with the paths made unreadable. */
export function denyingSettings(
  name: string,
  base: Profile,
  paths: readonly string[],
): Record<string, string | Profile> {
  const denied = paths.flatMap(patternsFor).map((pattern) => [pattern, "deny"]);
  const filesystem = { ...base.filesystem, ...Object.fromEntries(denied) };
  return { default_permissions: name, [`permissions.${name}`]: { ...base, filesystem } };
}
