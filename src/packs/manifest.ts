import { z } from "zod";

export const MANIFEST_FILE = "manifest.json";
export const SNAPSHOT_FOLDER = "snapshot";
export const REPORT_FOLDER = "report";

/** Why something was left out, each with its words. */
export const EXCLUSION_REASONS = {
  credential: "credential files and stores",
  protected: "protected paths",
  "secret-in-name": "names that hold a secret",
  "secret-in-binary": "binaries that hold a secret",
  archive: "archives, which cannot be searched for secrets",
  "line-too-long": "files with a line too long to search for secrets",
  excluded: "matches of --exclude",
  "not-included": "files that no --include matches",
  "link-out": "links that lead out of the chosen folders",
  "link-broken": "links that are broken or loop",
  "link-to-folder": "links to a folder, which is packed under its own name",
  "link-to-excluded": "links to something that is left out",
  special: "devices, sockets and pipes",
  unreadable: "paths that could not be read",
  pack: "the pack itself",
} as const;

export type ExclusionReason = keyof typeof EXCLUSION_REASONS;

/** Paths start at the snapshot, and are written with `/`. */
const packedFile = z.object({
  path: z.string(),
  bytes: z.int(),
  sha256: z.string(),
  /** Copied as it is. It was searched for secrets, but what it holds in compressed form was not. */
  binary: z.boolean().optional(),
  /** Set where the source is a link to this other file of the snapshot. */
  linkTo: z.string().optional(),
});

export const manifestSchema = z.object({
  format: z.literal(1),
  createdAt: z.string(),
  /** A user id, where the system has them. */
  createdBy: z.int().optional(),
  sources: z.array(z.object({ path: z.string(), as: z.string() })),
  include: z.array(z.string()),
  exclude: z.array(z.string()),
  files: z.array(packedFile),
  /** A folder's entry stands for all that is in it. */
  exclusions: z.array(
    z.object({ path: z.string(), reason: z.enum(Object.keys(EXCLUSION_REASONS) as ExclusionReason[]) }),
  ),
  redactions: z.array(z.object({ path: z.string(), lines: z.array(z.int()) })),
  /** Absolute paths that the reviewer must not be able to read. Those not `named` by a user were found to hold secrets. */
  protected: z.array(z.object({ path: z.string(), named: z.boolean() })),
});

export type Manifest = z.infer<typeof manifestSchema>;
export type PackedFile = z.infer<typeof packedFile>;
