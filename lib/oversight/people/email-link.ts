import type { User } from "@/db/schema/people";
import { readCompany } from "@/lib/kernel/company/read";
import type { Context } from "@/lib/kernel/context";
import { sendTest } from "@/lib/registers/outbox/endpoints/send-test";
import { readChannels } from "@/lib/registers/outbox/notices/channels";
import type { Letter } from "@/lib/registers/outbox/transports/email";

const WORDING = {
  invitation: { subject: "You are invited to Quittance", news: "You have been invited to Quittance" },
  reset: { subject: "Choose a new password for Quittance", news: "An admin has reset your password for Quittance" },
};

/**
 * Emails a link in one try, after the commit. It is not queued in the outbox, whose bodies are stored and which support
 * can read.
 */
export async function emailLink(
  ctx: Context,
  purpose: keyof typeof WORDING,
  { email, link, linkExpiresAt }: Pick<User, "email"> & { link: string; linkExpiresAt: Date },
): Promise<{ emailed: boolean; emailFailure: string | null }> {
  const [channel] = await readChannels(ctx, ["email"]);
  if (!channel) return { emailed: false, emailFailure: null };
  const { name, timeZone } = await readCompany(ctx);
  const { subject, news } = WORDING[purpose];
  const until = linkExpiresAt.toLocaleString("en-GB", { timeZone, dateStyle: "long", timeStyle: "short" });
  const text = `${news}${name ? ` at ${name}` : ""}. Choose your password here:\n\n${link}\n\nThe link works once, until ${until} (${timeZone}).`;
  const { failure } = await sendTest(ctx, channel, JSON.stringify({ to: email, subject, text } satisfies Letter));
  return { emailed: failure === null, emailFailure: failure };
}
