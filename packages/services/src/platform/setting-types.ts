import { z } from "zod";

export function whole(min: number, max: number): z.ZodCoercedNumber {
  const error = `must be a whole number from ${min} to ${max}`;
  return z.coerce.number({ error }).int({ error }).min(min, { error }).max(max, { error });
}

export function limit(fallback: number | null): z.ZodType<number | null> {
  const error = "must be a whole number from 1 to 999999999, or none";
  return z
    .string()
    .regex(/^([1-9]\d{0,8}|none)$/, { error })
    .transform((value) => (value === "none" ? null : Number(value)))
    .default(fallback);
}

export const List = z
  .string()
  .default("")
  .transform((list) => list.split(",").flatMap((entry) => entry.trim() || []));
