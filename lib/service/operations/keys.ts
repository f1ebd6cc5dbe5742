import { and, desc, eq, isNull, type SQL } from "drizzle-orm";
import { z } from "zod";
import { apiKeys, ROLES, users } from "@/db/schema/people";
import { covers, may, type Actor } from "@/lib/kernel/access";
import { byId, instant, oneLine, person } from "@/lib/kernel/api/fields";
import { onePage, pageOf } from "@/lib/kernel/api/paging";
import type { Context } from "@/lib/kernel/context";
import { found, Refusal } from "@/lib/kernel/refusal";
import { createKey, revokeKeys } from "@/lib/oversight/auth/keys";
import { requireRecentSignIn } from "@/lib/oversight/auth/recent";
import { action, operation } from "./operation";

const tags = ["People"];

export const keyView = z.object({
  id: z.string(),
  name: z.string(),
  role: z.enum(ROLES),
  ending: z.string().nullable().describe("The key's last characters."),
  owner: person,
  createdAt: z.date(),
  lastUsedAt: z.date().nullable().describe("To the minute."),
  expiresAt: z.date().nullable(),
});

/** An admin and an auditor see everyone's keys; others, their own. */
async function viewKeys(ctx: Context, actor: Actor, where?: SQL): Promise<z.infer<typeof keyView>[]> {
  const rows = await ctx.db
    .select({ key: apiKeys, owner: users })
    .from(apiKeys)
    .innerJoin(users, eq(users.id, apiKeys.userId))
    .where(
      and(where, isNull(apiKeys.revokedAt), may(actor.role, "read_admin") ? undefined : eq(users.id, actor.userId)),
    )
    .orderBy(desc(apiKeys.id));
  return rows.map(({ key, owner }) => ({ ...key, owner }));
}

const viewKey = async (ctx: Context, actor: Actor, id: string) =>
  found((await viewKeys(ctx, actor, eq(apiKeys.id, id)))[0], "key");

const list = operation("read", {
  method: "GET",
  path: "/keys",
  summary: "List your API keys; for an admin or an auditor, everyone's",
  tags,
})
  .input(z.object({}))
  .output(pageOf(keyView))
  .handler(async ({ context }) => onePage(await viewKeys(context.ctx, context.actor)));

const create = action("read", {
  method: "POST",
  path: "/keys",
  summary: "Make an API key of your own",
  tags,
  audited: ["name", "role", "expiresAt"],
})
  .input(
    z.object({
      name: oneLine,
      role: z.enum(ROLES).optional().describe("Your own, if absent."),
      expiresAt: instant.optional().describe("If absent: never, or when the key that makes this call expires."),
    }),
  )
  .output(keyView.extend({ key: z.string().describe("Shown this once.") }))
  .handler(async ({ context: { ctx, actor }, input: { name, role = actor.role, expiresAt } }) => {
    requireRecentSignIn(ctx, actor);
    const { id, key } = await createKey(ctx, actor, { name, role, expiresAt });
    return { ...(await viewKey(ctx, actor, id)), key };
  });

const revoke = action("read", {
  method: "DELETE",
  path: "/keys/{id}",
  summary: "Revoke an API key",
  tags,
})
  .input(byId)
  .output(keyView)
  .handler(async ({ context: { ctx, actor }, input }) => {
    const key = await viewKey(ctx, actor, input.id);
    if (key.owner.id !== actor.userId && !may(actor.role, "admin"))
      throw new Refusal(403, "Only an admin can revoke another person's key.");
    if (actor.keyId && actor.keyId !== key.id && !covers(actor.role, key.role))
      throw new Refusal(403, "A key cannot revoke one that has more rights.");
    await revokeKeys(ctx, eq(apiKeys.id, key.id));
    return key;
  });

export const keyOperations = { list, create, revoke };
