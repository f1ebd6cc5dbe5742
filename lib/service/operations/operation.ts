import { os, type AnyProcedure, type Route } from "@orpc/server";
import { z } from "zod";
import { lockRecords } from "@/db/locks";
import { ACCESS, may, type Access } from "@/lib/kernel/access";
import { findConflicts, isGroup } from "@/lib/kernel/api/edits";
import { id, sourceSlug } from "@/lib/kernel/api/fields";
import { refuseUnknownFields } from "@/lib/kernel/api/unknown-fields";
import { transaction, type Context, type Transaction } from "@/lib/kernel/context";
import type { Headers } from "@/lib/kernel/http";
import { asReader, inSnapshot } from "@/lib/kernel/readers";
import { Refusal } from "@/lib/kernel/refusal";
import { authenticate } from "@/lib/oversight/auth/authenticate";
import { recordAudit } from "@/lib/registers/audit/record";
import { once } from "@/lib/service/requests/once";

export interface Call {
  ctx: Context;
  headers: Headers;
  /** Set for a call by REST, whose fields are checked by name. It holds the names in the address's query. */
  query?: string[];
}

type Definition = Route & Required<Pick<Route, "method" | "path" | "summary">>;

const base = os.$context<Call>().$meta<{ access?: Access | "public" }>({});

function refuseUnknown({ query }: Call, { "~orpc": { route, inputSchema } }: AnyProcedure, input: unknown): void {
  if (!query) return;
  const isRead = route.method === "GET";
  // A write reads only its body, so `?preview=true` would be carried out for real.
  if (!isRead && query.length > 0) throw new Refusal(400, `${query[0]}: belongs in the body, not in the address`);
  refuseUnknownFields(inputSchema, input, isRead ? "filter" : "field");
}

/** Needs no key or session. Monitors add parameters of their own to defeat caches, so unknown ones are let be. */
export const publicOperation = (route: Definition) => base.meta({ access: "public" }).route(route);

const authorized = (access: Access, route: Definition) =>
  base
    .meta({ access })
    .route(route)
    .use(async ({ context, next, procedure }, input) => {
      const actor = await authenticate(context.ctx, context.headers);
      if (!actor) throw new Refusal(401, "Sign in, or send an API key as `Authorization: Bearer <key>`.");
      if (!may(actor.role, access))
        throw new Refusal(403, `This needs one of the roles ${ACCESS[access].join(", ")}; yours is ${actor.role}.`);
      refuseUnknown(context, procedure, input);
      return next({ context: { actor } });
    });

/**
 * A read, which sees one moment, or a write that runs its own transaction and records its own audit entry. With
 * `atOnce` a read waits behind no other and takes no snapshot.
 */
export const operation = (access: Access, { atOnce, ...route }: Definition & { atOnce?: boolean }) =>
  authorized(access, route).use(async ({ context: { ctx, actor, headers }, next, path }, input, reply) => {
    const proceed = async (ctx: Context) => (await next({ context: { ctx } })).output;
    const isWrite = route.method !== "GET";
    if (atOnce || (isWrite && fieldsOf(input).preview === true)) return reply(await proceed(ctx));
    if (isWrite) return reply(await once(ctx, { actor, headers, path, input }, () => proceed(ctx)));
    // A download goes on reading after its handler has returned.
    const isDownload = route.outputStructure === "detailed";
    return reply(await asReader(ctx, actor, (reader) => (isDownload ? proceed(reader) : inSnapshot(reader, proceed))));
  });

const fieldsOf = (value: unknown) => Object(value) as Record<string, unknown>;
const textOf = (value: unknown) => (typeof value === "string" ? value : undefined);

function auditEntry(path: readonly string[], input: unknown, output: unknown, audited: string[]) {
  const { id, slug, reason, preview, was, ...rest } = fieldsOf(input);
  const given = Object.entries(rest).filter(([, value]) => value !== undefined);
  // An answer with a status of its own holds its fields in `body`.
  const answer = fieldsOf(isGroup(fieldsOf(output).body) ? fieldsOf(output).body : output);
  const { id: madeId, changed } = answer;
  const proposalId = answer.proposalId ?? fieldsOf(answer.proposal).proposalId;
  return {
    action: path.join("."),
    subject: textOf(id) ?? textOf(slug) ?? textOf(rest.month) ?? textOf(madeId) ?? textOf(proposalId),
    reason: textOf(reason),
    details: {
      ...Object.fromEntries(given.map(([name, value]) => [name, audited.includes(name) ? value : "(given)"])),
      proposalId: textOf(proposalId),
      changed,
    },
  };
}

type ActionDefinition = Definition & { audited?: string[] };

/**
 * A write: one transaction, which `ctx` is in, with its audit entry, so it may make no network call. The entry has
 * the input's `reason` and the values of the `audited` fields. Other fields are only named, since they may be secret.
 * Of the output it keeps `proposalId` and `changed`. A call with `preview` leaves no entry.
 */
export const action = (access: Access, { audited = [], ...route }: ActionDefinition) =>
  authorized(access, route).use(({ context: { ctx, actor, headers }, next, path }, input, reply) =>
    transaction(ctx, async (tx) => {
      const proceed = async () => next({ context: { ctx: tx } });
      if (fieldsOf(input).preview === true) return proceed();
      const output = await once(tx, { actor, headers, path, input }, async () => {
        const { output } = await proceed();
        await recordAudit(tx, actor, auditEntry(path, input, output, audited));
        return output;
      });
      return { ...(await reply(output)), context: { ctx: tx } };
    }),
  );

interface EditDefinition extends ActionDefinition {
  /** What the record holds now, in the shape of the input. */
  current: (tx: Transaction, key: { id: string; slug: string }) => Promise<object | undefined>;
}

const recordKey = z.object({ id: id.default(""), slug: sourceSlug.default("") });

/** An action that changes settings. Its input has `asOpened`, and it is refused if one of those values has changed. */
export const edit = (access: Access, { current, ...definition }: EditDefinition) =>
  action(access, definition).use(async ({ context: { ctx }, next, path }, input) => {
    const { was } = fieldsOf(input);
    // What is wrong with a key is for the input's own schema to say.
    const key = recordKey.safeParse(input).data;
    if (!key) return next();
    await lockRecords(ctx.db, [`edit:${path.join(".")}:${key.id}${key.slug}`]);
    const conflicts = isGroup(was) ? findConflicts(was, await current(ctx, key), input) : [];
    if (conflicts.length === 0) return next();
    const faults = conflicts.map(({ field }) => `${field}: was changed by someone else after you read it`);
    throw new Refusal(409, faults.join("; "), { conflicts });
  });
