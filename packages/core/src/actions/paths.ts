export const WORKSPACE_ROOT = "/workspace";

/** Stands for a directory that the text does not name. No real path holds a NUL, so only a wildcard matches it. */
export const UNKNOWN_DIRECTORY = "/\0";

/** Linux refuses a longer path. */
export const MAX_PATH_LENGTH = 4096;

export function isKnownPath(path: string): boolean {
  return !path.startsWith(UNKNOWN_DIRECTORY);
}

/** Lexical: symbolic links are not followed. */
export function resolvePath(directory: string, path: string): string {
  const full = path.startsWith("/") ? path : `${directory}/${path}`;
  if (!/\/\.{0,2}(?:\/|$)/.test(full)) return full;
  const floor = isKnownPath(full) ? 0 : 1;
  const segments: string[] = [];
  for (const segment of full.split("/")) {
    if (segment === "..") {
      if (segments.length > floor) segments.pop();
    } else if (segment !== "" && segment !== ".") segments.push(segment);
  }
  return `/${segments.join("/")}`;
}

export function showPath(path: string): string {
  return path.replace(UNKNOWN_DIRECTORY, "…");
}

export function baseName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}
