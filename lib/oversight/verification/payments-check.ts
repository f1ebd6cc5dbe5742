import { sql } from "drizzle-orm";
import { isAnyOf, selectMany } from "@/db/bulk";
import { toDecimal, toMicros, type Micros } from "@/db/micros";
import { transfers, type TransferKind } from "@/db/schema/ledger";
import { payments, type Payment } from "@/db/schema/payments";
import { NO_CASES } from "@/lib/books/payments/cases";
import { holdingsOf } from "@/lib/books/payments/difference";
import { Dossiers, linksOf } from "@/lib/books/payments/dossiers";
import { readDossiers } from "@/lib/books/payments/load";
import { rowFor } from "@/lib/books/payments/revise";
import type { Context } from "@/lib/kernel/context";
import { groupBy } from "@/lib/kernel/grouping";
import { loadSources } from "@/lib/registers/sources/find";
import { caseChecker } from "./cases-check";
import { inStep, ROWS_PER_STEP, SIGNED_AMOUNT, stretchOf, type Check } from "./contract/check";

const DERIVED_FIELDS = [
  "status",
  "currency",
  "amount",
  "received",
  "refunded",
  "disputed",
  "fees",
  "reference",
] as const;

/** The figure of a payment that each kind of transfer adds up to. */
const FIGURES: Partial<Record<TransferKind, string>> = {
  payment: "received",
  refund: "refunded",
  dispute: "disputed",
  fee: "fees",
  invoice_allocation: "allocated",
  wallet_allocation: "allocated",
  top_up: "allocated",
};

interface Booked {
  kind: TransferKind;
  currency: string | null;
  amount: Micros;
}

const spell = (value: unknown): string => (typeof value === "bigint" ? toDecimal(value) : JSON.stringify(value));

function differenceFromFacts(stored: Payment, derived: Payment): string | undefined {
  const field = DERIVED_FIELDS.find((name) => spell(stored[name]) !== spell(derived[name]));
  return field && `Its ${field} is ${spell(stored[field])}; its facts give ${spell(derived[field])}.`;
}

function differenceFromLedger(payment: Payment, booked: Booked[]): string | undefined {
  const shown: Booked[] = [
    ...holdingsOf(payment),
    { kind: "top_up", currency: payment.currency, amount: payment.allocated },
  ];
  const excess = new Map<string, Micros>();
  for (const { kind, currency, amount } of [...booked, ...shown.map((line) => ({ ...line, amount: -line.amount }))]) {
    const figure = FIGURES[kind] && `${FIGURES[kind]} in ${currency}`;
    if (figure) excess.set(figure, (excess.get(figure) ?? 0n) + amount);
  }
  const wrong = [...excess].find(([, amount]) => amount !== 0n);
  return wrong && `The ledger differs from what it shows as ${wrong[0]} by ${toDecimal(wrong[1])}.`;
}

async function deriveAgain(snapshot: Context, rows: Payment[]) {
  const sources = await loadSources(snapshot, rows);
  const own = await readDossiers(snapshot, sources, rows);
  const links = own.flatMap((dossier) => [...linksOf(dossier)]);
  const shared = await snapshot.db.select().from(payments).where(isAnyOf(payments.externalId, links));
  const dossiers = new Dossiers([
    ...own,
    ...(await readDossiers(snapshot, await loadSources(snapshot, shared), shared)),
  ]);
  return own.map((dossier) => {
    const derived = dossiers.derive(dossier);
    return { row: rowFor(dossier.payment, derived), cases: derived.cases };
  });
}

export const paymentsCheck: Check = {
  claim: "Each payment, derived again from its stored facts, equals the books.",
  kind: "payment",
  async step(snapshot, cursor, only) {
    const { db } = snapshot;
    const rows = await selectMany(
      db,
      payments,
      sql`where ${inStep(sql`id`, cursor, only)} order by id limit ${ROWS_PER_STEP}`,
    );
    const derived = await deriveAgain(snapshot, rows);
    const differenceInCases = await caseChecker(
      snapshot,
      rows.map(({ id }) => id),
    );
    const { paymentId, kind, currency } = transfers;
    const booked = await db
      .select({ paymentId, kind, currency, amount: sql`sum(${SIGNED_AMOUNT})`.mapWith(toMicros) })
      .from(transfers)
      .where(
        isAnyOf(
          paymentId,
          rows.map(({ id }) => id),
        ),
      )
      .groupBy(paymentId, kind, currency);
    const bookedFor = groupBy(booked, (line) => line.paymentId);
    return stretchOf(
      rows.map((row, index) => ({
        cursor: row.id,
        record: `Payment ${row.externalId}`,
        link: `/payments/${row.id}`,
        fault:
          differenceFromFacts(row, derived[index]?.row ?? row) ??
          differenceFromLedger(row, bookedFor.get(row.id) ?? []) ??
          differenceInCases(row.id, derived[index]?.cases ?? NO_CASES) ??
          null,
      })),
    );
  },
};
