import { relative, resolve } from "node:path";

export function isWithin(path: string, folder: string): boolean {
  return !/^\.\.(\/|$)/.test(relative(folder, path));
}

export function checkoutRoot(): string {
  return resolve(import.meta.dirname, "../../..");
}
