import { Id, ORG_PAYLOADS, type OrgEntry, RUN_PAYLOADS, type RunEntry, Sha256, Timestamp } from "@remit/contracts";
import { z } from "zod";
import type { Redacted, Redactor } from "./redactor.ts";

/**
 * Members that a verifier compares with the RunSpec, the log or another event, and whose type does not show it. Each is
 * copied from a policy, made by Remit, or, as a grant's patterns are, refused if it holds a secret.
 */
const STRUCTURAL = new Set("rule approval terms to facts grant patterns answers commit key last_checkpoint".split(" "));

function isClosed(schema: z.ZodType): boolean {
  if (schema === Id || schema === Sha256 || schema === Timestamp) return true;
  return [z.ZodEnum, z.ZodLiteral, z.ZodNumber, z.ZodBoolean].some((kind) => schema instanceof kind);
}

type Copier = (value: unknown, redactor: Redactor) => unknown;

const redactAll: Copier = (value, redactor) => redactor.json(value);
const keep: Copier = (value) => value;

function copierOfObject(shape: Record<string, z.ZodType>): Copier {
  const copiers = new Map(
    Object.entries(shape).map(([name, member]) => [name, STRUCTURAL.has(name) ? keep : copierOf(member)]),
  );
  return (value, redactor) => {
    if (typeof value !== "object") return redactor.json(value);
    const members = Object.entries(value as object).filter(([, member]) => member !== undefined);
    return Object.fromEntries(
      members.map(([name, member]) => [
        name,
        member === null ? null : (copiers.get(name) ?? redactAll)(member, redactor),
      ]),
    );
  };
}

function plan(schema: z.ZodType): Copier {
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodNullable) return copierOf(schema.unwrap() as z.ZodType);
  if (schema instanceof z.ZodObject) return copierOfObject(schema.shape as Record<string, z.ZodType>);
  if (schema instanceof z.ZodUnion) {
    const options = schema.options as z.ZodType[];
    return (value, redactor) => copierOf(options.find((option) => option.safeParse(value).success))(value, redactor);
  }
  if (schema instanceof z.ZodArray) {
    const copyItem = copierOf(schema.element as z.ZodType);
    return (value, redactor) =>
      Array.isArray(value) ? value.map((item) => copyItem(item, redactor)) : redactor.json(value);
  }
  if (!(schema instanceof z.ZodTuple) && !isClosed(schema)) return redactAll;
  return (value, redactor) => (schema.safeParse(value).success ? value : redactor.json(value));
}

const planned = new Map<z.ZodType | undefined, Copier>();

/** Remit's own names and values stay. Whatever the schema leaves open, or does not know, is redacted. */
function copierOf(schema: z.ZodType | undefined): Copier {
  const known = planned.get(schema);
  if (known) return known;
  const copy = schema ? plan(schema) : redactAll;
  const copier: Copier = (value, redactor) => (value === null || value === undefined ? value : copy(value, redactor));
  planned.set(schema, copier);
  return copier;
}

/** A run's event, as the ledger takes it. */
export function redactRunPayload(redactor: Redactor, { type, payload }: RunEntry): Redacted<object> {
  const redact = (part: object): object => copierOf(RUN_PAYLOADS[type])(part, redactor) as object;
  if (type === "artifact.stored") {
    // The path was redacted as the file was stored, and is now its name.
    const { path, ...rest } = payload;
    return { ...redact(rest), ...(path !== undefined && { path }) } as Redacted<object>;
  }
  if (type === "host.decision") {
    // The verifier compares both. A method is one of HTTP's, and an exact host is one in which nothing was found.
    const { host, host_exact, registry } = payload;
    const redacted = redact(payload) as typeof payload;
    if (redacted.registry && registry) redacted.registry.method = registry.method;
    return { ...redacted, ...(host_exact && { host }) } as object as Redacted<object>;
  }
  if (type !== "tool.decision") return redact(payload) as Redacted<object>;
  const { tool, input, ...rest } = payload;
  // Past these stages the name is one of the RunSpec's. Before them it is whatever the model said.
  const known = rest.stage !== "budget" && rest.stage !== "surface";
  return {
    ...redact(rest),
    tool: known ? tool : redactor.builtIn.text(tool),
    // An exact input is one in which this redactor has found nothing.
    input: rest.input_exact ? input : redactor.json(input),
  } as object as Redacted<object>;
}

/** An organisation's own patterns never reach its trail, so that an admin cannot hide what they did behind one. */
export function redactOrgPayload({ builtIn }: Redactor, { type, payload }: OrgEntry): Redacted<object> {
  return copierOf(ORG_PAYLOADS[type])(payload, builtIn) as Redacted<object>;
}
