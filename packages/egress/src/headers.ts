const HOP_BY_HOP = new Set([
  "connection",
  "expect",
  "keep-alive",
  "proxy-authenticate",
  "proxy-authorization",
  "proxy-connection",
  "te",
  "trailer",
  "transfer-encoding",
  "upgrade",
]);

/** The headers that outlive one connection, with names in lower case. */
export function endToEnd(
  headers: Record<string, string | string[] | undefined>,
  without: string[] = [],
): Record<string, string> {
  return Object.fromEntries(
    Object.entries(headers).flatMap(([spelling, value]) => {
      const name = spelling.toLowerCase();
      if (value === undefined || HOP_BY_HOP.has(name) || without.includes(name)) return [];
      return [[name, Array.isArray(value) ? value.join(", ") : value]];
    }),
  );
}
