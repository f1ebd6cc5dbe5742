import { transaction, type Context } from "@/lib/kernel/context";
import { Refusal } from "@/lib/kernel/refusal";
import { recordAudit } from "@/lib/registers/audit/record";
import { readUser } from "@/lib/registers/users/read";
import { isPasswordOf, setPassword } from "./passwords";
import { actorOfSession, closeSession, openSession } from "./sessions";
import { throttled } from "./throttle";

export interface Browser {
  address: string;
  cookie: string;
}

/** Each function here gives the headers that set or clear the cookie. */
export async function signIn(ctx: Context, { address }: Browser, email: string, password: string): Promise<Headers> {
  const session = await throttled(ctx, { email, address }, () => openSession(ctx, { email, password }));
  if (!session) throw new Refusal(401, "The email or the password is wrong.");
  await recordAudit(ctx, session, { action: "people.signIn", subject: session.userId, details: { address } });
  return session.headers;
}

export async function signOut(ctx: Context, { cookie }: Browser): Promise<Headers> {
  const actor = await actorOfSession(ctx, cookie);
  if (actor) await recordAudit(ctx, actor, { action: "people.signOut", subject: actor.userId });
  return closeSession(ctx, cookie);
}

/** Ends all the user's sessions, and opens a new one for this browser. */
export async function changePassword(ctx: Context, browser: Browser, current: string, next: string): Promise<Headers> {
  const actor = await actorOfSession(ctx, browser.cookie);
  if (!actor) throw new Refusal(401, "Sign in to change your password.");
  const { id, email } = await readUser(ctx, actor.userId);
  if (!(await throttled(ctx, { email, address: browser.address }, () => isPasswordOf(ctx, id, current))))
    throw new Refusal(403, "The current password is wrong.");
  await transaction(ctx, async (tx) => {
    await setPassword(tx, id, next);
    await recordAudit(tx, actor, { action: "people.changePassword", subject: id });
  });
  return signIn(ctx, browser, email, next);
}
