const FIXES: Readonly<Record<string, string>> = {
  ENOENT: "it, or its folder, does not exist. Check the path",
  ENOTDIR: "a part of its path is a file. Check the path",
  EISDIR: "it is a folder. Name a file",
  EACCES: "this user may not. Check its permissions, and its folder's",
  EROFS: "that disk is read-only. Pick another",
  ENOSPC: "the disk is full. Free some space",
  EDQUOT: "the quota is used up. Free some space",
  EFBIG: "it is larger than this user may write. Raise the limit",
};

/** Runs `work`, and turns the file system's errors into one line about `file`. */
export async function withFileErrors<T>(verb: "read" | "write", file: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    const { code, syscall, message } = error as NodeJS.ErrnoException;
    if (!code || !syscall) throw error;
    throw new Error(`Cannot ${verb} ${file}: ${FIXES[code] ?? message}.`);
  }
}
