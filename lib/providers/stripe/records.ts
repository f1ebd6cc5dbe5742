import { DAY_MS, later, SECOND_MS } from "@/lib/kernel/durations";
import { groupBy } from "@/lib/kernel/grouping";
import type { OfficialRecord, Range, RecordsApi } from "../contract/records";
import { idOf, openStripeReader, openStripeReaders, type StripeReader } from "./records-api";
import { balanceRecord, itemsOf } from "./records-balance";
import { findPaymentRecord, paymentIdOf, paymentRecord, WITH_CHARGE, WITH_FEE } from "./records-payment";
import { readBalance } from "./records-total";

/** A connected account that has been quiet for longer before a range is not asked about it. */
const QUIET_ACCOUNT_MS = 90 * DAY_MS;

/** By payment. A key that may not read them still serves for all else. */
async function fraudWarnings({ sdk, mayRead, all }: StripeReader, created: { gte: number; lt: number }) {
  const { earlyFraudWarnings } = sdk.radar;
  const isAllowed = await mayRead(() => earlyFraudWarnings.list({ limit: 1 }));
  const warnings = isAllowed ? await all((paging) => earlyFraudWarnings.list({ ...paging, created })) : [];
  return groupBy(warnings, (warning) => idOf(warning.payment_intent) ?? idOf(warning.charge));
}

/**
 * Stripe's lists filter by creation alone, so an older payment is found through what happened to it in the range.
 * A payment with no refund or dispute costs no call of its own, which keeps far inside Stripe's read allowance.
 */
async function* list(reader: StripeReader, { from, to }: Range): AsyncGenerator<OfficialRecord[]> {
  const { sdk, pages } = reader;
  const created = { gte: Math.ceil(from.getTime() / SECOND_MS), lt: Math.ceil(to.getTime() / SECOND_MS) };

  const changed = new Set<string>();
  for (const parts of [
    pages((paging) => sdk.refunds.list({ ...paging, created })),
    pages((paging) => sdk.disputes.list({ ...paging, created })),
  ])
    for await (const page of parts) for (const id of page.map(paymentIdOf)) if (id) changed.add(id);

  const warnings = await fraudWarnings(reader, created);
  const listed = { changed, warnings };

  const given = new Set<string>();
  const elsewhere = new Set([...changed, ...warnings.keys()].filter((id) => id !== undefined));
  function note(id: string | undefined): void {
    if (id && !given.has(id)) elsewhere.add(id);
  }
  async function recordsOf(heads: Parameters<typeof paymentRecord>[1][]): Promise<OfficialRecord[]> {
    const records = [];
    for (const head of heads) {
      given.add(head.id);
      records.push(await paymentRecord(reader, head, listed));
    }
    return records;
  }

  for await (const page of pages((paging) =>
    sdk.paymentIntents.list({ ...paging, created, expand: [`data.${WITH_CHARGE}`] }),
  ))
    yield await recordsOf(page);

  for await (const page of pages((paging) => sdk.charges.list({ ...paging, created, expand: [`data.${WITH_FEE}`] }))) {
    for (const charge of page) note(paymentIdOf(charge));
    yield await recordsOf(page.filter((charge) => !charge.payment_intent));
  }

  for await (const page of pages((paging) =>
    sdk.balanceTransactions.list({ ...paging, created, expand: ["data.source"] }),
  )) {
    for (const { source, reporting_category } of page) {
      const id = paymentIdOf(source);
      note(id);
      if (id && reporting_category !== "charge") changed.add(id);
    }
    const records = [];
    for (const transaction of page) records.push(balanceRecord(transaction, await itemsOf(reader, transaction)));
    yield records.filter((record) => record !== undefined);
  }

  for (const id of elsewhere) {
    const record = given.has(id) ? undefined : await findPaymentRecord(reader, id, listed);
    if (!record || given.has(record.recordId)) continue;
    given.add(record.recordId);
    yield [record];
  }
}

export const stripeRecords: RecordsApi = {
  cannotCheck: ["References that only a Checkout Session or an invoice holds are not fetched."],
  statesRefunds: true,

  async *list(access, range) {
    for await (const reader of openStripeReaders(access, later(range.from, -QUIET_ACCOUNT_MS)))
      yield* list(reader, range);
  },

  findPayment: async (access, id) =>
    findPaymentRecord(await openStripeReader(access, await access.known?.accountOf(id)), id),

  balance: (access, at) => readBalance(openStripeReaders(access), at),
};
