// An admin decides who may approve, and so could become their own second person, or be rid of the only one.
import { and, inArray, isNull } from "drizzle-orm";
import { users } from "@/db/schema/people";
import { ACCESS, type Actor } from "@/lib/kernel/access";
import type { Transaction } from "@/lib/kernel/context";
import { newId } from "@/lib/kernel/ids";
import { notify } from "@/lib/registers/outbox/notices/notify";
import { askForSecondLook } from "@/lib/registers/proposals/second-look";
import { readUser } from "@/lib/registers/users/read";
import { lockPeople } from "./lock";

const LINK = "/settings/people";

/** Oldest first. */
const readApprovers = (tx: Transaction) =>
  tx.db
    .select()
    .from(users)
    .where(and(inArray(users.role, ACCESS.finance), isNull(users.removedAt)))
    .orderBy(users.createdAt);

/** Makes a change to people, and tells somebody else if it adds an approver or leaves the admin as the only one. */
export async function watchingApprovers<T>(
  tx: Transaction,
  { userId }: Actor,
  change: () => Promise<T>,
  through?: "groups",
): Promise<T> {
  await lockPeople(tx);
  const { name } = await readUser(tx, userId);
  const doer = through ? `The mapping of groups, for which ${name} answers,` : name;
  const before = (await readApprovers(tx)).filter(({ id }) => id !== userId);
  const result = await change();
  const after = (await readApprovers(tx)).filter(({ id }) => id !== userId);

  const [witness] = before;
  if (!witness) return result;
  for (const added of after.filter(({ id }) => !before.some((known) => known.id === id)))
    await askForSecondLook(tx, {
      userId,
      ownerId: witness.id,
      fault: "Another person may now approve proposals.",
      cause: `${doer} gave the ${added.role} role to ${added.name} <${added.email}>, who may now approve proposals.`,
      link: LINK,
    });
  if (after.length > 0) return result;

  const cause = `${doer} took finance rights from ${witness.name}, and ${through ? `${name} ` : ""}now moves money with no second approver.`;
  await askForSecondLook(tx, { userId, fault: "No second approver is left.", cause, link: LINK });
  // They may have been the only other person, and can then be reached in no other way.
  const key = `last approver:${newId(tx.now())}`;
  await notify(tx, { key, subject: "No second approver is left", text: cause, emails: [witness.email], slack: true });
  return result;
}

/** Whoever resets a password holds the link with which to sign in as that person. */
export async function reportReset(tx: Transaction, { userId }: Actor, resetId: string): Promise<void> {
  const others = (await readApprovers(tx)).filter(({ id }) => id !== userId);
  const person = others.find(({ id }) => id === resetId);
  if (!person) return;
  await askForSecondLook(tx, {
    userId,
    ownerId: (others.find(({ id }) => id !== resetId) ?? person).id,
    fault: "An approver's password was reset.",
    cause: `${(await readUser(tx, userId)).name} reset the password of ${person.name}, who may approve proposals, and was shown the link.`,
    link: LINK,
  });
}
