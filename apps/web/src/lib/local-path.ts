const ORIGIN = "http://remit.invalid";

/** The path to go to after signing in. Anything that a browser would take to another site becomes `/`. */
export function localPath(wanted: string | null): string {
  const url = wanted?.startsWith("/") ? URL.parse(wanted, ORIGIN) : null;
  // `/.//example.com` stays on the origin here, but its normal form would not.
  if (url?.origin !== ORIGIN || url.pathname.startsWith("//")) return "/";
  return `${url.pathname}${url.search}${url.hash}`;
}
