const DEFAULT_PORT = 4700;

export function readPort(): number {
  const setting = process.env.REMIT_PORT?.trim();
  if (!setting) return DEFAULT_PORT;
  if (/^\d+$/.test(setting) && Number(setting) >= 1 && Number(setting) <= 65535) return Number(setting);
  throw new Error(`REMIT_PORT is ${JSON.stringify(setting)}. Set it to a port from 1 to 65535.`);
}

export function loopbackUrl(port: number): string {
  return `http://127.0.0.1:${port}`;
}

/** The origin that a setting names, if it is set. */
export function readOrigin(name: string): string | undefined {
  const setting = process.env[name]?.trim();
  if (!setting) return undefined;
  const url = URL.parse(setting);
  if (url && /^https?:$/.test(url.protocol)) return url.origin;
  throw new Error(`${name} is not an address. Set it to one such as https://remit.example.com.`);
}
