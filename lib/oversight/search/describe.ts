// The terms of each kind of record.
import { and, eq, isNotNull, isNull } from "drizzle-orm";
import { isAnyOf } from "@/db/bulk";
import type { Micros } from "@/db/micros";
import { exceptions } from "@/db/schema/exceptions";
import { receipts } from "@/db/schema/inbox";
import { invoices } from "@/db/schema/invoices";
import { payments } from "@/db/schema/payments";
import { gaps } from "@/db/schema/reconciliation";
import { rejections } from "@/db/schema/rejections";
import type { SearchedKind } from "@/db/schema/search";
import { recurringCharges, wallets } from "@/db/schema/wallets";
import { detailsIn, type Details } from "@/lib/finance/reconciliation/gap-order";
import type { Context } from "@/lib/kernel/context";
import { groupBy } from "@/lib/kernel/grouping";
import type { TermMatch } from "@/lib/registers/search-terms/look-up";
import {
  amountTerm,
  CLOSENESS,
  nameTerms,
  referenceTerms,
  textTerms,
  wholeTerms,
  type Term,
} from "@/lib/registers/search-terms/terms";
import { MAX_VALUES, openingOf, valuesIn } from "./body-values";

/** Whole values come first, so the cut takes only parts of them. */
const MAX_TERMS = 200;
const MAX_BODY_WORDS = 20;
const HOLDS_REFERENCE = /order|ref|invoice|number/i;

interface Description {
  id: string;
  open?: Term[];
  personal?: Term[];
}

const each = (text: string | null | undefined, termsOf: (text: string) => Term[]) => (text ? termsOf(text) : []);
const ofAmount = ({ amount, currency }: { amount: Micros | null; currency: string | null }): Term[] =>
  amount ? [amountTerm(amount), amountTerm(amount, currency ?? "")] : [];

function customerTerms({ reference, email, customerName, customerId, method, metadata = {} }: Details): Term[] {
  const ofMetadata = Object.entries(metadata).flatMap(([key, value]) => {
    if (value === reference) return [];
    // The payment's own reference comes first, even where another's metadata has the same text.
    const asOrder = ({ term, rank }: Term) => ({ term, rank: Math.max(rank, CLOSENESS.referenceWord) });
    return HOLDS_REFERENCE.test(key) ? referenceTerms(value).map(asOrder) : textTerms(value);
  });
  return [
    ...each(email, textTerms),
    ...each(customerName, nameTerms),
    ...each(customerId, wholeTerms),
    ...each(method?.last4, wholeTerms),
    ...ofMetadata,
  ];
}

const bodyTerms = (body: Buffer | null): Term[] =>
  body ? distinct(valuesIn(body).flatMap(textTerms)).slice(0, MAX_VALUES + MAX_BODY_WORDS) : [];

const DESCRIBERS: Record<SearchedKind, (ctx: Context, ids: string[]) => Promise<Description[]>> = {
  async payment({ db }, ids) {
    const { id, reference, email, particulars, status, mergedInto } = payments;
    const shown = and(isAnyOf(id, ids), isNotNull(status), isNull(mergedInto));
    const rows = await db.select({ id, reference, email, particulars }).from(payments).where(shown);
    return rows.map(({ id, reference, email, particulars }) => ({
      id,
      open: each(reference, referenceTerms),
      personal: customerTerms({ reference, email, ...particulars }),
    }));
  },

  async invoice({ db }, ids) {
    const rows = await db.select().from(invoices).where(isAnyOf(invoices.id, ids));
    return rows.map((row) => ({
      id: row.id,
      open: [...referenceTerms(row.reference), ...ofAmount(row)],
      personal: each(row.customer, nameTerms),
    }));
  },

  async wallet({ db }, ids) {
    const { id, reference, customer } = wallets;
    const rows = await db.select({ id, reference, customer }).from(wallets).where(isAnyOf(id, ids));
    return rows.map((row) => ({
      id: row.id,
      open: [...referenceTerms(row.reference), ...each(row.customer, wholeTerms)],
    }));
  },

  async charge({ db }, ids) {
    const { id, reference } = recurringCharges;
    const rows = await db.select({ id, reference }).from(recurringCharges).where(isAnyOf(id, ids));
    return rows.map((row) => ({ id: row.id, open: referenceTerms(row.reference) }));
  },

  async gap({ db }, ids) {
    const { id, official, amount, currency, open } = gaps;
    const rows = await db
      .select({ id, official, amount, currency })
      .from(gaps)
      .where(and(isAnyOf(id, ids), eq(open, true)));
    return rows.map((row) => {
      const details = detailsIn(row.official);
      const references = details.flatMap(({ reference }) => each(reference, referenceTerms));
      return { id: row.id, open: [...references, ...ofAmount(row)], personal: details.flatMap(customerTerms) };
    });
  },

  async notification({ db }, ids) {
    const bodies = await db
      .select({ id: receipts.notificationId, body: openingOf(receipts.body) })
      .from(receipts)
      .where(and(isAnyOf(receipts.notificationId, ids), isNotNull(receipts.body)));
    const risks = await db
      .select({ id: exceptions.notificationId, amount: exceptions.amount, currency: exceptions.currency })
      .from(exceptions)
      .where(isAnyOf(exceptions.notificationId, ids));
    const risksOf = groupBy(risks, ({ id }) => id);
    return [...groupBy(bodies, ({ id }) => id)].map(([id, own]) => ({
      id,
      open: risksOf.get(id)?.flatMap(ofAmount),
      personal: own.flatMap(({ body }) => bodyTerms(body)),
    }));
  },

  async rejection({ db }, ids) {
    const { id, externalId, body, amount, currency } = rejections;
    const rows = await db
      .select({ id, externalId, body: openingOf(body), amount, currency })
      .from(rejections)
      .where(isAnyOf(id, ids));
    return rows.map((row) => ({
      id: row.id,
      open: [...each(row.externalId, wholeTerms), ...ofAmount(row)],
      personal: bodyTerms(row.body),
    }));
  },
};

/** Each term once, at its best rank. */
function distinct(terms: Term[] = []): Term[] {
  const best = new Map<string, Term>();
  for (const term of terms.toSorted((a, b) => a.rank - b.rank)) if (!best.has(term.term)) best.set(term.term, term);
  return [...best.values()].slice(0, MAX_TERMS);
}

export interface Named {
  kind: SearchedKind;
  recordId: string;
}

/** The terms that these records have now. One that is gone has none. */
export async function describeRecords(ctx: Context, records: Named[]): Promise<TermMatch[]> {
  const rows: TermMatch[] = [];
  for (const [kind, named] of groupBy(records, ({ kind }) => kind)) {
    const ids = named.map(({ recordId }) => recordId);
    for (const { id: recordId, open, personal } of await DESCRIBERS[kind](ctx, ids)) {
      for (const { term, rank } of distinct(open)) rows.push({ kind, recordId, term, rank, personal: false });
      for (const { term, rank } of distinct(personal)) rows.push({ kind, recordId, term, rank, personal: true });
    }
  }
  return rows;
}
