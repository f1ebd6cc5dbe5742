// The mail server and the Slack webhook that carry notices. There is at most one of each.
import { and, getTableColumns, inArray, isNull, sql } from "drizzle-orm";
import { z } from "zod";
import { lockNames } from "@/db/locks";
import { endpoints, type Endpoint } from "@/db/schema/outbox";
import type { Actor } from "@/lib/kernel/access";
import { asOpened } from "@/lib/kernel/api/fields";
import type { Context, Transaction } from "@/lib/kernel/context";
import { newId } from "@/lib/kernel/ids";
import { checkHost, checkUrl, isListed } from "@/lib/kernel/network/guard";
import { found, Refusal } from "@/lib/kernel/refusal";
import { seal } from "@/lib/kernel/sealing";
import { countInState } from "../backlog";
import { changeEndpoint, removeEndpoint } from "../endpoints/change";
import { sendTest } from "../endpoints/send-test";
import { smtpOf, type Letter, type Smtp } from "../transports/email";

export const CHANNEL_KINDS = ["email", "slack"] as const;
export type ChannelKind = (typeof CHANNEL_KINDS)[number];

const NAMES = { email: "The mail server", slack: "Slack" };

const smtp = z.object({
  host: z
    .string()
    .trim()
    .max(253)
    .regex(/^[\w.:-]+$/, "must be a host name such as smtp.example.com"),
  port: z.int().min(1).max(65_535),
  security: z.enum(["tls", "starttls", "none"]),
  user: z.string().max(255).optional(),
  from: z.email(),
});

export const channelInput = z.discriminatedUnion("kind", [
  smtp.extend({
    kind: z.literal("email"),
    password: z
      .string()
      .max(1000)
      .optional()
      .describe("If left out, the stored one is kept for the same server and user."),
    ...asOpened,
  }),
  z.object({ kind: z.literal("slack"), url: z.string().trim().max(2000) }),
]);

export const channelView = z.object({
  id: z.string(),
  kind: z.enum(CHANNEL_KINDS),
  target: z.string().describe("The host that it sends to."),
  smtp: smtp.nullable(),
  waiting: z.int(),
  refusal: z
    .string()
    .nullable()
    .describe("Why the latest alert that is still being retried failed, even if others get through."),
  failingSince: z.date().nullable(),
  lastFailure: z.string().nullable(),
});

export type ChannelView = z.infer<typeof channelView>;

const isChannel = (kinds: readonly ChannelKind[]) => and(inArray(endpoints.kind, kinds), isNull(endpoints.removedAt));

export const readChannels = (ctx: Context, kinds: readonly ChannelKind[] = CHANNEL_KINDS): Promise<Endpoint[]> =>
  ctx.db.select().from(endpoints).where(isChannel(kinds));

export async function listChannels(
  ctx: Context,
  kinds: readonly ChannelKind[] = CHANNEL_KINDS,
): Promise<ChannelView[]> {
  const waiting = sql<number>`${countInState(sql`endpoints.id`, "queued")} + ${countInState(sql`endpoints.id`, "retrying")}`;
  const refusal = sql<string | null>`(
    select concat_ws(': ', substring(body from '"to":"([^"]*)"'), failure)
    from (select endpoint_id, seq, attempts from backlog where endpoint_id = endpoints.id and state = 'retrying' order by seq desc limit 1) line
    join messages using (endpoint_id, seq) join message_attempts using (endpoint_id, seq) where number = line.attempts)`;
  const rows = await ctx.db
    .select({ ...getTableColumns(endpoints), waiting, refusal })
    .from(endpoints)
    .where(isChannel(kinds))
    .orderBy(endpoints.kind);
  // Parsing leaves out every field that the view does not name, the password among them.
  return rows.map((row) =>
    channelView.parse({ ...row, target: row.url, smtp: row.kind === "email" ? smtpOf(ctx, row) : null }),
  );
}

function checkSmtp(tx: Transaction, given: Smtp, existing: Endpoint | undefined): Smtp {
  checkHost(tx, given.host);
  if (given.security === "none" && !isListed(tx, given.host))
    throw new Refusal(422, "Mail must travel encrypted, unless its server is in QUITTANCE_PRIVATE_HOSTS.");
  const stored = existing && smtpOf(tx, existing);
  // A stored password is never handed to another server.
  const kept = stored?.host === given.host && stored.user === given.user ? stored.password : undefined;
  const password = given.password || kept;
  if (given.user && !password) throw new Refusal(422, "password: is required with a new server or user");
  return { ...given, password };
}

export async function saveChannel(
  tx: Transaction,
  actor: Actor,
  input: z.infer<typeof channelInput>,
): Promise<ChannelView> {
  const { kind } = input;
  await lockNames(tx.db, [`channel:${kind}`]);
  const [existing] = await readChannels(tx, [kind]);
  const target =
    input.kind === "slack"
      ? { url: checkUrl(tx, input.url, "live").host, sealedSecret: seal(tx, input.url) }
      : { url: `${input.host}:${input.port}`, sealedSecret: seal(tx, JSON.stringify(checkSmtp(tx, input, existing))) };
  const values = { ...target, ownerId: actor.userId };
  const createdAt = tx.now();
  if (existing) await changeEndpoint(tx, existing, values);
  else
    await tx.db
      .insert(endpoints)
      .values({ ...values, id: newId(createdAt), kind, name: NAMES[kind], mode: "live", createdAt });
  return found((await listChannels(tx, [kind]))[0], "channel");
}

export async function removeChannel(tx: Transaction, kind: ChannelKind): Promise<void> {
  await removeEndpoint(tx, found((await readChannels(tx, [kind]))[0], "channel"));
}

/** Makes a network call, so it must not run in a transaction. */
export async function testChannel(
  ctx: Context,
  kind: ChannelKind,
  to: string,
): Promise<{ ok: boolean; detail: string }> {
  const channel = found((await readChannels(ctx, [kind]))[0], "channel");
  const letter: Letter = { to, subject: "A test from Quittance", text: "Alerts will arrive here." };
  const { failure, reply } = await sendTest(ctx, channel, JSON.stringify(letter));
  if (failure !== null) return { ok: false, detail: `${failure} ${reply ?? ""}`.trim() };
  return {
    ok: true,
    detail: kind === "email" ? `The mail server accepted a test for ${to}.` : "Slack accepted a test.",
  };
}
