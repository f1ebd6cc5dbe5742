// The places besides the inbox that may name a customer.
import { and, eq, gt, or, sql, type SQL } from "drizzle-orm";
import { arrayOf, isAnyOf, updateMany } from "@/db/bulk";
import { files } from "@/db/schema/files";
import { bookings, gaps } from "@/db/schema/reconciliation";
import { rejections } from "@/db/schema/rejections";
import { recordWithoutCustomer, withoutCustomer } from "@/lib/finance/reconciliation/gaps/forget";
import { isUnbooked } from "@/lib/intake/rejections/claims";
import type { Context, Transaction } from "@/lib/kernel/context";
import { idFloor } from "@/lib/kernel/ids";
import { renewTerms } from "@/lib/oversight/search/keep-terms";
import { readFile } from "@/lib/registers/files/read";
import { mentionOf, mentionsEmail, type Customer } from "./mentions";

/** Each may be a mebibyte. */
export const BODIES_AT_A_TIME = 50;
/** Longer than any address or reference, so that one which spans two chunks of a file is found. */
const OVERLAP_CHARS = 2000;

/** One whose money is not booked keeps its row without the body, so that its exception stays open. */
export async function eraseRejections(tx: Transaction, customer: Customer): Promise<void> {
  const mentions = mentionOf(customer);
  const { id, body } = rejections;
  for (let after: string | undefined = idFloor(new Date(0)); after;) {
    const rows: { id: string; body: Buffer }[] = await tx.db
      .select({ id, body })
      .from(rejections)
      .where(gt(id, after))
      .orderBy(id)
      .limit(BODIES_AT_A_TIME);
    const theirs = rows.filter((row) => mentions(row.body.toString())).map((row) => row.id);
    if (theirs.length > 0) {
      await tx.db.delete(rejections).where(and(isAnyOf(id, theirs), sql`not (${isUnbooked})`));
      await tx.db
        .update(rejections)
        .set({ body: Buffer.alloc(0) })
        .where(isAnyOf(id, theirs));
      await renewTerms(tx, "rejection", theirs);
    }
    after = rows.at(-1)?.id;
  }
}

/** The official records that gaps hold, and those that wait to be booked, keep only their figures. */
export async function eraseOfficialRecords(tx: Transaction, customer: Customer): Promise<void> {
  const mentions = mentionOf(customer);
  const mayMention = (text: SQL) =>
    or(
      mentionsEmail(text, customer.email),
      sql`exists (select from unnest(${arrayOf(customer.references, "text")}) term where strpos(${text}, term) > 0)`,
    );
  const ofGaps = await tx.db
    .select({ id: gaps.id, official: gaps.official })
    .from(gaps)
    .where(and(eq(gaps.holdsRecord, true), mayMention(sql`${gaps.official}::text`)))
    .for("no key update");
  const theirs = ofGaps
    .filter(({ official }) => mentions(JSON.stringify(official)))
    .map(({ id, official }) => ({ id, official: withoutCustomer(official), holdsRecord: false }));
  await updateMany(tx.db, gaps, theirs);
  await renewTerms(
    tx,
    "gap",
    theirs.map(({ id }) => id),
  );
  const held = await tx.db
    .select()
    .from(bookings)
    .where(mayMention(sql`${bookings.record}::text`))
    .for("no key update");
  await updateMany(
    tx.db,
    bookings,
    held
      .filter(({ record }) => mentions(JSON.stringify(record)))
      .map(({ id, record }) => ({ id, record: recordWithoutCustomer(record) })),
  );
}

/** Workbooks, PDFs and pictures pack their text, and UTF-16 spreads it. */
const isPlainText = (start: Buffer): boolean => !start.includes(0) && !start.subarray(0, 4).equals(Buffer.from("%PDF"));

/** Searches the file that follows `after`, if there is one. */
export async function searchNextFile(ctx: Context, customer: Customer, after: string) {
  const [file] = await ctx.db.select().from(files).where(gt(files.id, after)).orderBy(files.id).limit(1);
  if (!file) return undefined;
  const mentions = mentionOf(customer);
  let text = file.name + "\n";
  for await (const chunk of readFile(ctx, file.id)) {
    text = text.slice(-OVERLAP_CHARS) + chunk.toString();
    if (mentions(text)) return { id: file.id, finding: "names" as const };
    if (!isPlainText(chunk)) return { id: file.id, finding: "unsearched" as const };
  }
  return { id: file.id, finding: "clear" as const };
}
