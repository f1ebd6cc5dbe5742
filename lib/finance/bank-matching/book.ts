// Tells the inbox what has changed about a line. The payment is then derived from these facts, like any other.
import { sql, type SQL } from "drizzle-orm";
import { arrayOf } from "@/db/bulk";
import type { Fact } from "@/db/formats/facts";
import { toDecimal } from "@/db/micros";
import { submitRecords } from "@/lib/intake/inbox/submit";
import { dayOf, startOfDay } from "@/lib/kernel/calendar/days";
import { readCompany } from "@/lib/kernel/company/read";
import type { Transaction } from "@/lib/kernel/context";
import { HOUR_MS } from "@/lib/kernel/durations";
import { formatAmount } from "@/lib/kernel/money/amount";
import { shortHash } from "@/lib/kernel/text";
import type { OfficialRecord } from "@/lib/providers/contract/records";
import { queueLines } from "./queue";
import { bankSource } from "./source";
import type { Line, Share } from "./verdict";

const [PAYMENT, RETURN] = ["payment:", "return:"];

export interface Matched {
  line: Line;
  shares: Share[];
}

/** Names what should be booked for the line. A return waits for the transfer that it takes back. */
function wantedFor({ line, shares }: Matched, bookedTransfers: Set<string>): string | null {
  if (!line.isApproved) return null;
  if (line.state === "payment")
    return (
      PAYMENT +
      shortHash(
        shares
          .map(({ targetId, amount }) => `${targetId} ${amount}`)
          .sort()
          .join(),
      )
    );
  const transferId = line.state === "return" ? shares[0]?.targetId : undefined;
  return transferId && bookedTransfers.has(transferId) ? RETURN + transferId : null;
}

/** A bank gives only the day. Noon stays on it if the company's time zone is changed a little. */
function clockOf(timeZone: string, now: Date): (day: string) => number {
  const noonOf = (day: string) => startOfDay(day, timeZone).getTime() + 12 * HOUR_MS;
  const today = dayOf(now, timeZone);
  const times = new Map([[today, Math.min(now.getTime(), noonOf(today))]]);
  return (day) => {
    const at = times.get(day) ?? noonOf(day);
    times.set(day, at);
    return at;
  };
}

function recordOf(line: Line, type: string, paymentId: string, facts: Fact[]): OfficialRecord {
  const { id, statementId, bookedOn, currency, name, counterAccount, reference, revision } = line;
  const [amount, text] = [formatAmount(line.amount, currency), line.text.replaceAll("\n", "")];
  const record = { line: id, revision, statementId, bookedOn, amount, currency, name, counterAccount, reference, text };
  return { recordId: id, type, record, reading: { payment: { id: paymentId, facts } } };
}

/** `line.booked` is still what was told before, and `line.revision` already the next. */
function recordsOf({ line, shares }: Matched, wanted: string | null, at: number, references: Map<string, string>) {
  const { id, currency, booked, revision } = line;
  // Facts are ranked by when they were said. Counted from the line's day, that cannot be upset by a clock.
  const said = Date.parse(line.bookedOn) + revision;
  const money = { currency, amount: toDecimal(line.amount < 0n ? -line.amount : line.amount), at };
  const refund = (moved: boolean): Fact => ({
    kind: "refund",
    id,
    ...money,
    moved,
    state: moved ? "succeeded" : "canceled",
    stage: revision,
  });
  const records: OfficialRecord[] = [];
  if (booked?.startsWith(RETURN))
    records.push(recordOf(line, "transfer.return_withdrawn", booked.slice(RETURN.length), [refund(false)]));
  if (wanted?.startsWith(RETURN))
    records.push(recordOf(line, "transfer.returned", wanted.slice(RETURN.length), [refund(true)]));
  if (wanted?.startsWith(PAYMENT)) {
    const invoices = shares.flatMap(({ targetId }) => references.get(targetId) ?? []);
    const detail: Fact = {
      kind: "detail",
      reference: invoices[0] ?? line.reference ?? id,
      customerName: line.name ?? undefined,
      method: { type: "bank_transfer" },
      shares: shares.map(({ kind, targetId, amount }) => ({
        kind: kind === "wallet" ? kind : "invoice",
        id: targetId,
        amount: toDecimal(amount),
      })),
      at: said,
    };
    records.push(
      recordOf(line, "transfer.received", id, [{ kind: "status", status: "paid", ...money, asOf: said }, detail]),
    );
  } else if (booked?.startsWith(PAYMENT)) {
    const undone: Fact = { kind: "status", status: "canceled", ...money, asOf: said, takesBack: true, weight: 0 };
    records.push(recordOf(line, "transfer.withdrawn", id, [undone, { kind: "detail", shares: [], at: said }]));
  }
  return records;
}

/** `select` gives `id` and `value`, and ends in a condition. */
async function lookUp(tx: Transaction, select: SQL, ids: string[]): Promise<Map<string, string>> {
  if (ids.length === 0) return new Map();
  const rows = await tx.db.execute<{ id: string; value: string }>(sql`${select} and id = any(${arrayOf(ids, "uuid")})`);
  return new Map(rows.map(({ id, value }) => [id, value]));
}

/** Brings the books in line with the matches, and changes `booked` and `revision` of the lines, which the caller saves. */
export async function bookLines(tx: Transaction, matches: Matched[]): Promise<void> {
  const targetsOf = (some: Matched[], kind: Share["kind"]) =>
    some.flatMap(({ shares }) => shares.flatMap((share) => (share.kind === kind ? share.targetId : [])));
  const transfers = await lookUp(
    tx,
    sql`select id, booked as value from bank_lines where booked is not null`,
    targetsOf(matches, "transfer"),
  );
  const bookedTransfers = new Set(transfers.keys());
  const changes = matches
    .map((matched) => ({ ...matched, wanted: wantedFor(matched, bookedTransfers) }))
    .filter(({ line, wanted }) => wanted !== line.booked);
  if (changes.length === 0) return;

  const references = await lookUp(
    tx,
    sql`select id, reference as value from invoices where mode = 'live'`,
    targetsOf(changes, "invoice"),
  );
  const timeOf = clockOf((await readCompany(tx)).timeZone, tx.now());
  const records = changes.flatMap(({ wanted, ...matched }) => {
    matched.line.revision++;
    const told = recordsOf(matched, wanted, timeOf(matched.line.bookedOn), references);
    matched.line.booked = wanted;
    return told;
  });
  await submitRecords(tx, await bankSource(tx), "file", records, { background: true });
  const credits = arrayOf(
    changes.flatMap(({ line }) => (line.amount > 0n ? line.id : [])),
    "uuid",
  );
  await queueLines(tx, sql`id = any(array(select line_id from bank_shares where target_id = any(${credits})))`);
}
