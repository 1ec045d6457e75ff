import { formatMinute } from "@remit/core";

export function shortTime(timestamp: string): string {
  return formatMinute(new Date(timestamp));
}
