import type { PayoutItem } from "@/db/formats/payouts";
import { DAY_MS, HOUR_MS } from "@/lib/kernel/durations";
import { groupBy } from "@/lib/kernel/grouping";
import type { Fact, PartFact, StatusFact } from "../contract/facts";
import { InvalidData } from "../contract/provider";
import { ApiFailure, type ApiAccess, type OfficialRecord, type Range, type RecordsApi } from "../contract/records";
import { detailFacts } from "../toolkit/details";
import { PROCESSING_FEE_ID } from "../toolkit/fees";
import { fromMinorUnits, type Fields } from "../toolkit/fields";
import { readOrFail } from "../toolkit/records-calls";
import { withCharge } from "./charge";
import { pointsOfSale, read, sessionPath } from "./client";
import { flatten, pagesOf, wholeHistory, within } from "./history";
import { customerOf, DIGITS, moneyOf, REFUND_STATES, timeOf, TRANSACTION } from "./read";
import { przelewy24Settings } from "./settings";

export const TRANSACTION_RECORD = "record.transaction";

/** A transaction, a refund or a payout is listed under the day on which it began, and may end this much later. */
const LOOK_BACK_MS = 7 * DAY_MS;
/** Its days are asked for in UTC, and are probably Warsaw's. */
const ZONE_MS = 2 * HOUR_MS;
/** How long after its day a refund that was made in the panel may yet be notified, under another id. */
const NOTIFIED_WITHIN_MS = 7 * DAY_MS;

const STATUSES = { "0": "pending", "1": "authorized", "2": "paid", "3": "canceled" } as const;
const { pending, completed, rejected } = REFUND_STATES;
const LISTED_REFUNDS = { "1": completed, "2": pending, "3": pending, "4": rejected };

/** The unit of `fee` is not documented. It counts only where the row's own amounts bear it out. */
function feeOf(row: Fields): string | undefined {
  if (!row.has("fee") || !row.has("settledAmount")) return undefined;
  const withheld = row.integer("amount") - row.signedInteger("settledAmount");
  return withheld > 0n && String(withheld) === row.values.fee ? fromMinorUnits(withheld, DIGITS) : undefined;
}

/** A returned payment was refunded if it had been verified, and otherwise was never the merchant's. */
function transactionRecord(access: ApiAccess, row: Fields, wasVerified: boolean): OfficialRecord {
  const [id, asOf] = [String(row.integer("orderId")), access.now().getTime()];
  const status = wasVerified && row.values.status === TRANSACTION.returned ? "paid" : row.word("status", STATUSES);
  const createdAt = timeOf(row, "dateOfTransaction") ?? timeOf(row, "date");
  const at = timeOf(row, "dateOfVerification") ?? timeOf(row, "date") ?? asOf;
  const stated: StatusFact = { kind: "status", status, ...moneyOf(row), at, asOf, createdAt };
  const facts: Fact[] = [stated, ...detailFacts({ reference: row.optionalText("sessionId"), ...customerOf(row), at })];
  const fee = status === "paid" ? feeOf(row) : undefined;
  if (fee) facts.push({ kind: "fee", id: PROCESSING_FEE_ID, amount: fee, moved: true, stage: 0, at });
  return { recordId: id, type: TRANSACTION_RECORD, record: row.values, reading: { payment: { id, facts } } };
}

/** `siblings` are the listed refunds of the same payment. */
function refundRecord(access: ApiAccess, row: Fields, siblings: Fields[]): OfficialRecord {
  const requestId = row.optionalText("requestId");
  const createdAt = timeOf(row, "dateIn");
  const at = timeOf(row, "dateOut") ?? createdAt ?? access.now().getTime();
  const besides = siblings.flatMap((other) => other.optionalText("requestId") ?? []);
  const fact: PartFact = {
    kind: "refund",
    id: requestId ?? `panel:${row.integer("refundId")}`,
    ...moneyOf(row),
    ...row.word("status", LISTED_REFUNDS),
    standsIn: requestId ? undefined : { until: at + NOTIFIED_WITHIN_MS, besides },
    at,
    createdAt,
  };
  const payment = { id: String(row.integer("orderId")), facts: [fact] };
  return { recordId: fact.id, type: "record.refund", record: row.values, reading: { payment } };
}

/** The documentation does not give the fields of these rows. A payout is booked without them if they cannot be read. */
async function itemsOf(access: ApiAccess, batch: string): Promise<PayoutItem[] | undefined> {
  const items: PayoutItem[] = [];
  try {
    for await (const pages of pagesOf(access, "/report/batch/details", { batch }))
      for (const page of pages) {
        for (const row of within(page, "transactions").map(flatten)) {
          const [payment, amount] = [String(row.integer("orderId")), fromMinorUnits(row.integer("amount"), DIGITS)];
          items.push({ id: `transaction:${payment}`, kind: "payment", payment, amount, fee: feeOf(row) });
        }
        for (const row of within(page, "refunds").map(flatten)) {
          const [payment, amount] = [String(row.integer("orderId")), fromMinorUnits(-row.integer("amount"), DIGITS)];
          items.push({ id: `refund:${row.integer("refundId")}`, kind: "refund", payment, amount });
        }
      }
    return items;
  } catch (error) {
    if (error instanceof InvalidData || error instanceof ApiFailure) return undefined;
    throw error;
  }
}

async function payoutRecord(access: ApiAccess, row: Fields): Promise<OfficialRecord> {
  const batch = readOrFail("Przelewy24's payout", () => String(row.integer("batchId")));
  const money = readOrFail(`Przelewy24's payout ${batch}`, () => moneyOf(row));
  const [id, asOf] = [`batch:${batch}`, access.now().getTime()];
  const status = timeOf(row, "dateOut") === undefined ? ("pending" as const) : ("paid" as const);
  const payout = { id: batch, batch, status, items: await itemsOf(access, batch) };
  const movement = { id, kind: "payout" as const, ...money, at: timeOf(row, "dateIn") ?? asOf, asOf, payout };
  const movements = readOrFail(`Przelewy24's payout ${batch}`, () => withCharge(movement, row));
  return { recordId: id, type: "record.batch", record: row.values, reading: { movements } };
}

async function* list(access: ApiAccess, range: Range): AsyncGenerator<OfficialRecord[]> {
  const [from, to] = [range.from.getTime(), range.to.getTime()];
  const listedBy = await wholeHistory(access, from - LOOK_BACK_MS, Math.min(to, access.now().getTime()) + ZONE_MS);
  const byType = groupBy([...listedBy.keys()], ({ values }) => values.type);
  const odd = [...byType.keys()].filter((type) => type !== "transaction" && type !== "refund" && type !== "batch");
  if (odd.length > 0)
    throw new ApiFailure(`Przelewy24's history has rows of a type that is not known: ${odd.join(", ")}.`);
  const inRange = (type: string, ...names: string[]) =>
    (byType.get(type) ?? []).filter((row) => {
      const times = names.flatMap((name) => timeOf(row, name) ?? []);
      return times.length === 0 || times.some((time) => time >= from && time < to);
    });

  const refundsOf = groupBy(byType.get("refund") ?? [], ({ values }) => values.orderId);
  yield readOrFail("Przelewy24's history", () => [
    ...inRange("transaction", "date", "dateOfVerification")
      .filter(({ values }) => values.status !== TRANSACTION.unpaid)
      .map((row) => transactionRecord(access, row, timeOf(row, "dateOfVerification") !== undefined)),
    ...inRange("refund", "dateIn", "dateOut").map((row) =>
      refundRecord(access, row, refundsOf.get(row.values.orderId) ?? []),
    ),
  ]);
  for (const row of inRange("batch", "dateIn", "dateOut")) yield [await payoutRecord(listedBy.get(row) ?? access, row)];
}

/** There is no look-up by `orderId`, so only a payment whose session is known here can be found. */
async function findPayment(access: ApiAccess, id: string): Promise<OfficialRecord | undefined> {
  const sessionId = await access.known?.referenceOf(id);
  if (!sessionId) return undefined;
  for (const point of pointsOfSale(access)) {
    const row = (await read(point, sessionPath(sessionId)))?.optionalObject("data");
    if (row?.values.orderId !== id) continue;
    const wasVerified = (await access.known?.paidSince([id], new Date(0)))?.has(id) ?? false;
    return readOrFail(`Przelewy24's transaction ${id}`, () => transactionRecord(access, row, wasVerified));
  }
  return undefined;
}

const NEVER = "Chargebacks, charges outside a payout and the balance: Przelewy24's API does not state them.";
const OTHER_POINTS = "Any point of sale whose API credentials this source does not have.";
const WITHOUT_HISTORY =
  "Payments that are not known here, refunds, fees and payouts: they need the transaction history, or the monthly export.";

export const przelewy24Records: RecordsApi = {
  cannotCheck: [NEVER, "A refund that is booked here and that the history does not list.", OTHER_POINTS],
  statesRefunds: false,
  listsMovements: ["payout"],
  list,
  findPayment,
  narrow: ({ settings }) =>
    przelewy24Settings.parse(settings).history === "enabled"
      ? {}
      : { list: undefined, cannotCheck: [WITHOUT_HISTORY, NEVER, OTHER_POINTS] },
};
