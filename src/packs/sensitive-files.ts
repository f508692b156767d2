const anyOf = (patterns: readonly string[]): RegExp => new RegExp(`(?:^|/)(?:${patterns.join("|")})$`, "i");

/** A copy that an editor or a careful person left beside a file. */
const BACKUP = /(?:~|\.(?:bak|backup|old|orig|save|swp))$/i;

const CREDENTIAL = anyOf([
  "\\.(?:ssh|gnupg|aws|azure|kube|docker|oci|gsutil|terraform|password-store|secrets?)",
  "\\.config/(?:gcloud|gh|hub|rclone|doctl|op)",
  "[._]netrc",
  "\\.(?:npmrc|yarnrc|yarnrc\\.yml|pypirc|pgpass|my\\.cnf|htpasswd|git-credentials|dockercfg|s3cfg|boto)",
  "\\.(?:vault-token|terraformrc|dev\\.vars|envrc|\\w+_history)",
]);

/** Only files: a folder called `credentials` or `.env` is as likely to hold code. */
const CREDENTIAL_FILE = anyOf([
  "\\.env(?:[._-][^/]*)?",
  "id_(?:rsa|dsa|ecdsa|ed25519)(?:[_-][^/.]*)?",
  "ssh_host_\\w+_key",
  "kubeconfig|g?shadow|auth\\.json|tokens?\\.json",
  "\\.?(?:[\\w-]*[_-])?(?:credentials?|secrets?)(?:\\.(?:json|ya?ml|toml|ini|xml|csv|txt|properties))?",
  "(?:client_secret|[\\w-]*service[_-]?account)[^/]*\\.json",
  "[^/]*\\.(?:env|pem|key|p8|p12|pfx|ppk|jks|keystore|keytab|kdbx|gpg|ovpn|kubeconfig|tfstate|tfvars(?:\\.json)?)",
  "[^/]*\\.(?:(?:db|sqlite3?)(?:-wal|-shm|-journal)?|rdb|aof)",
  "watchbill-[0-9a-f]{8}\\.checkpoint",
]);

const ARCHIVE = /\.(?:zip|tar|tgz|tbz2?|txz|gz|bz2|xz|zst|7z|rar|jar|war)$/i;

/** Whether it is a version control system's own folder, which holds every secret that was ever committed. */
export const isVcsFolder = (path: string): boolean => /(?:^|\/)\.(?:git|hg|svn|bzr|jj)$/i.test(path);

/** Whether the name says that it holds credentials, or is a store. `path` is written with `/`. */
export function isCredential(path: string, folder: boolean): boolean {
  const name = path.replace(BACKUP, "");
  return isVcsFolder(name) || CREDENTIAL.test(name) || (!folder && CREDENTIAL_FILE.test(name));
}

export const isArchive = (path: string): boolean => ARCHIVE.test(path);

/** How a Watchbill backup opens, and a SQLite database, its write-ahead log and a Redis dump, read as Latin-1. */
const STORE = /^(?:(?:\xef\xbb\xbf)?\s*\{"watchbill":"backup"|SQLite format 3\0|7\x7f.[\x82\x83]\0|REDIS\d{4}\xfa)/;

/** Whether a file that opens with these bytes is a store or a backup of one, whatever it is called. */
export const isStore = (start: Buffer): boolean => STORE.test(start.toString("latin1", 0, 64));
