import { transaction } from "@/lib/kernel/context";
import { healExceptions, raiseExceptions } from "@/lib/registers/exceptions/raise";

export const GROUNDS = { reason: "Checked with the provider", evidence: "Ticket 88" };

export const raise = (app, ...drafts) => transaction(app.ctx, (tx) => raiseExceptions(tx, drafts.flat()));

export const heal = (app, ...keys) =>
  transaction(app.ctx, (tx) =>
    healExceptions(
      tx,
      keys.map((key) => ({ key, because: "It is gone." })),
    ),
  );

export const openExceptions = (app, query = {}) => app.list("/exceptions", { status: "open", ...query });

export const historyOf = async (app, id) => (await app.api("GET", `/exceptions/${id}`)).history;

export const addInvoice = (app, reference, amount, fields = {}) =>
  app.api("POST", "/invoices", { reference, amount, currency: "PLN", mode: "live", ...fields });

/** Transfers of one kind, as "debit>credit amount". */
export async function postedAs(app, kind) {
  const rows =
    await app.sql`select debit, credit, trim_scale(amount) as amount from transfers where kind = ${kind} order by id`;
  return rows.map(({ debit, credit, amount }) => `${debit}>${credit} ${amount}`);
}
