import { eq, lte, sql } from "drizzle-orm";
import ipaddr from "ipaddr.js";
import { passwordTries } from "@/db/schema/people";
import type { Context } from "@/lib/kernel/context";
import { later, MINUTE_MS } from "@/lib/kernel/durations";
import { Refusal } from "@/lib/kernel/refusal";
import { shortHash } from "@/lib/kernel/text";
import { recordAudit, SERVER } from "@/lib/registers/audit/record";

export const THROTTLE_WINDOW_MS = 15 * MINUTE_MS;
export const MAX_TRIES_PER_ACCOUNT = 10;
export const MAX_TRIES_PER_ADDRESS = 30;
export const MAX_STARTS_PER_ADDRESS = 300;

/** Codes are counted apart, or whoever has the password could wipe out their wrong codes with it. */
type Guessed = "passwords" | "codes";

// The account is hashed, since people type passwords into the email field.
const accountName = (guessed: Guessed, account: string) => `${guessed} ${shortHash(account)}`;

/** One IPv6 subscriber has a whole /64. */
function addressName(address: string): string {
  if (!ipaddr.isValid(address)) return "address unknown";
  return `address ${ipaddr.process(address).toByteArray().slice(0, 8).join(".")}`;
}

async function countTry(ctx: Context, what: string, name: string, max: number): Promise<number> {
  const now = ctx.now();
  const [tries] = await ctx.db
    .insert(passwordTries)
    .values({ name, count: 1, until: later(now, THROTTLE_WINDOW_MS) })
    .onConflictDoUpdate({ target: passwordTries.name, set: { count: sql`${passwordTries.count} + 1` } })
    .returning();
  if (!tries || tries.count <= max) return tries?.count ?? 1;
  const minutes = Math.ceil((tries.until.getTime() - now.getTime()) / MINUTE_MS);
  throw new Refusal(429, `Too many ${what}. Try again in ${minutes} ${minutes === 1 ? "minute" : "minutes"}.`);
}

export async function forgetTries(ctx: Context, guessed: Guessed, account: string): Promise<void> {
  await ctx.db.delete(passwordTries).where(eq(passwordTries.name, accountName(guessed, account)));
}

const forgetOldTries = (ctx: Context) => ctx.db.delete(passwordTries).where(lte(passwordTries.until, ctx.now()));

/** Anyone may start a sign-in by passkey or at the issuer, and each start stores a challenge. */
export async function countStart(ctx: Context, address: string): Promise<void> {
  await forgetOldTries(ctx);
  await countTry(ctx, "sign-ins from this address", `starts ${addressName(address)}`, MAX_STARTS_PER_ADDRESS);
}

interface Try {
  /** As it was typed, so it is never stored. */
  account: string;
  /** Absent if nobody has that account. */
  userId: string | undefined;
  address: string;
}

/** Anyone can guess, and the log is kept for good. So it gets a real account's first wrong try in a window, and its last. */
async function auditWrongTry(ctx: Context, wrong: Guessed, { userId, address }: Try, tries: number): Promise<void> {
  const blocked = tries === MAX_TRIES_PER_ACCOUNT;
  if (!userId || (tries > 1 && !blocked)) return;
  await recordAudit(ctx, SERVER, {
    action: "people.failSignIn",
    subject: userId,
    details: { wrong, tries, blocked, address },
  });
}

/** Counts a try before making it, so that guesses sent all at once cannot slip under the limit. */
export async function throttled<T>(ctx: Context, guessed: Guessed, tried: Try, guess: () => Promise<T>): Promise<T> {
  const { account, address } = tried;
  await forgetOldTries(ctx);
  await countTry(ctx, `wrong ${guessed}`, addressName(address), MAX_TRIES_PER_ADDRESS);
  const tries = await countTry(ctx, `wrong ${guessed}`, accountName(guessed, account), MAX_TRIES_PER_ACCOUNT);
  const result = await guess();
  if (!result) {
    await auditWrongTry(ctx, guessed, tried, tries);
    return result;
  }
  await forgetTries(ctx, guessed, account);
  await ctx.db
    .update(passwordTries)
    .set({ count: sql`${passwordTries.count} - 1` })
    .where(eq(passwordTries.name, addressName(address)));
  return result;
}
