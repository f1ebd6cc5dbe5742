import { os, type Route } from "@orpc/server";
import { ACCESS, may, type Access } from "@/lib/kernel/access";
import { transaction, type Context } from "@/lib/kernel/context";
import type { Headers } from "@/lib/kernel/http";
import { asReader } from "@/lib/kernel/readers";
import { Refusal } from "@/lib/kernel/refusal";
import { authenticate } from "@/lib/oversight/auth/authenticate";
import { recordAudit } from "@/lib/registers/audit/record";

export interface Call {
  ctx: Context;
  headers: Headers;
}

type Definition = Route & Required<Pick<Route, "method" | "path" | "summary">>;

const base = os.$context<Call>().$meta<{ access?: Access | "public" }>({});

/** Needs no key or session. */
export const publicOperation = (route: Definition) => base.meta({ access: "public" }).route(route);

/** A read, or a write that runs its own transaction and records its own audit entry. */
export const operation = (access: Access, route: Definition) =>
  base
    .meta({ access })
    .route(route)
    .use(async ({ context, next }) => {
      const actor = await authenticate(context.ctx, context.headers);
      if (!actor) throw new Refusal(401, "Sign in, or send an API key as `Authorization: Bearer <key>`.");
      if (!may(actor.role, access))
        throw new Refusal(403, `This needs one of the roles ${ACCESS[access].join(", ")}; yours is ${actor.role}.`);
      const proceed = async (ctx: Context) => next({ context: { actor, ctx } });
      return route.method === "GET" ? asReader(context.ctx, actor, proceed) : proceed(context.ctx);
    });

const fieldsOf = (value: unknown) => Object(value) as Record<string, unknown>;
const textOf = (value: unknown) => (typeof value === "string" ? value : undefined);

/**
 * A write: one transaction, which `ctx` is in, with its audit entry, so it may make no network call. The entry has
 * the input's `reason` and the values of the `audited` fields. Other fields are only named, since they may be secret.
 * Of the output it keeps `proposalId` and `changed`. A call with `preview` leaves no entry.
 */
export const action = (access: Access, { audited = [], ...route }: Definition & { audited?: string[] }) =>
  operation(access, route).use(({ context, next, path }, input) =>
    transaction(context.ctx, async (tx) => {
      const result = await next({ context: { ctx: tx } });
      const { id, slug, reason, preview, ...rest } = fieldsOf(input);
      if (preview === true) return result;
      const given = Object.entries(rest).filter(([, value]) => value !== undefined);
      const { id: madeId, proposalId, changed } = fieldsOf(result.output);
      await recordAudit(tx, context.actor, {
        action: path.join("."),
        subject: textOf(id) ?? textOf(slug) ?? textOf(madeId) ?? textOf(proposalId),
        reason: textOf(reason),
        details: {
          ...Object.fromEntries(given.map(([name, value]) => [name, audited.includes(name) ? value : "(given)"])),
          proposalId: textOf(proposalId),
          changed,
        },
      });
      return result;
    }),
  );
