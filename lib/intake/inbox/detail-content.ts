import { and, eq } from "drizzle-orm";
import { z } from "zod";
import { callAttempts } from "@/db/schema/calls";
import { receipts } from "@/db/schema/inbox";
import { byId, id } from "@/lib/kernel/api/fields";
import type { Context } from "@/lib/kernel/context";
import { found, Refusal } from "@/lib/kernel/refusal";

export const byReceipt = byId.extend({
  receipt: id.optional().describe("A receipt or a call in its timeline; the first receipt, if absent."),
});

export const contentView = z.object({
  headers: z.record(z.string(), z.string()),
  body: z.string().nullable().describe("As UTF-8. Null for a plain repeat, and once it has expired or been erased."),
  bytes: z.int(),
});

const MASK = "••••••••";
const SECRET_NAME = /secret|password|signature|^sign$|authorization$|cookie|token$|api[-_]?key/i;
/** A JSON string, and the string that it names if it is a key. A body need not be valid, so ends may be missing. */
const STRING_MEMBER = /("(?:[^"\\]|\\.)*"?)(\s*:\s*)?(?:(?<=:\s*)"(?:[^"\\]|\\.)*"?)?/gs;

const FORM_FIELD = /(^|&)([\w%.[\]-]+)=[^&]*/g;

const maskForm = (text: string): string =>
  text.replace(FORM_FIELD, (field, before: string, name: string) =>
    SECRET_NAME.test(name.replace(/(?:\]|%5D)$/i, "")) ? `${before}${name}=${MASK}` : field,
  );

const maskJson = (text: string): string =>
  text.replace(STRING_MEMBER, (member, key: string, colon: string | undefined) =>
    colon && member.length > key.length + colon.length && SECRET_NAME.test(key.slice(1, -1))
      ? `${key}${colon}"${MASK}"`
      : member,
  );

export const maskBody = (text: string): string => (/^\w[\w%.[\]-]*=/.test(text) ? maskForm(text) : maskJson(text));

async function findReceipt(ctx: Context, { id, receipt = id }: z.infer<typeof byReceipt>) {
  const [row] = await ctx.db
    .select()
    .from(receipts)
    .where(and(eq(receipts.notificationId, id), eq(receipts.id, receipt)));
  if (row) return row;
  const [call] = await ctx.db
    .select({ id: callAttempts.id, body: callAttempts.body })
    .from(callAttempts)
    .where(and(eq(callAttempts.notificationId, id), eq(callAttempts.id, receipt)));
  return found(call && { ...call, kind: "call", headers: null }, receipt === id ? "notification" : "receipt");
}

/** A notification's content with signatures and secrets masked, since others may see the screen. */
export async function readContent(
  ctx: Context,
  input: z.infer<typeof byReceipt>,
): Promise<z.infer<typeof contentView>> {
  const { headers, body } = await findReceipt(ctx, input);
  const sent = Object.entries(JSON.parse(headers ?? "{}") as Record<string, unknown>);
  return {
    headers: Object.fromEntries(sent.map(([name, value]) => [name, SECRET_NAME.test(name) ? MASK : String(value)])),
    body: body && maskBody(body.toString()),
    bytes: body?.length ?? 0,
  };
}

export async function readBody(ctx: Context, input: z.infer<typeof byReceipt>): Promise<File> {
  const { id, kind, body } = await findReceipt(ctx, input);
  if (kind === "repeat") throw new Refusal(404, "A plain repeat keeps no body of its own. Ask for the first receipt.");
  if (!body) throw new Refusal(410, "This body has expired or was erased.");
  // Never the sender's content type, so that a browser cannot be made to run it.
  return new File([new Uint8Array(body)], `${id}.txt`, { type: "application/octet-stream" });
}
