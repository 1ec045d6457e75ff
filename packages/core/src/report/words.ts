export function count(number: number, one: string, many = `${one}s`): string {
  return `${number.toLocaleString("en-US")} ${number === 1 ? one : many}`;
}

/** In UTC, so that every reader of a printed page sees the same time. */
export function moment(at: string): string {
  const date = new Date(at);
  if (Number.isNaN(date.getTime())) return at;
  return `${date.toLocaleDateString("en-GB", { dateStyle: "medium", timeZone: "UTC" })}, ${clock(at)} UTC`;
}

export function clock(at: string): string {
  return at.slice(11, 19);
}

export function formatBytes(bytes: number): string {
  if (bytes < 1024) return count(bytes, "byte");
  const power = Math.min(Math.floor(Math.log2(bytes) / 10), 3);
  return `${(bytes / 1024 ** power).toFixed(1)} ${["KiB", "MiB", "GiB"][power - 1]}`;
}

export function inAll(items: readonly string[]): string {
  return new Intl.ListFormat("en-GB").format(items);
}

/** Says how much it leaves out, so that a part cannot pass for the whole. */
export function shortened(text: string, most: number): string {
  if (text.length <= most) return text;
  return `${text.slice(0, most).toWellFormed()}… [${count(text.length - most, "more character")}]`;
}
