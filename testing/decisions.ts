import { expect } from "vitest";
import { paymenticRefund } from "@/lib/providers/paymentic/samples";
import { verify } from "@/lib/oversight/verification/run";
import { addInvoice, GROUNDS } from "./exceptions";
import { csv, notified, startReconciling } from "./reconciliation";

/** The app with one person in finance, so that a proposal goes through at once, and shorthands for deciding. */
export async function startDeciding() {
  const app = await startReconciling();
  const source = await app.addSource();
  const tried = (path, fields = {}) => app.call("POST", path, { ...GROUNDS, ...fields });
  const decide = (path, fields = {}) => app.api("POST", path, { ...GROUNDS, ...fields });
  const open = (query = {}) => app.list("/exceptions", { status: "open", ...query });
  let refunds = 0;

  return {
    ...app,
    source,
    tried,
    decide,
    open,
    /** Such as "gap 20.00". */
    raised: async (query = {}) => (await open(query)).map(({ kind, amount }) => `${kind} ${amount}`).sort(),
    adjust: async (fields = {}, query = {}) =>
      decide(`/exceptions/${(await open(query))[0].id}/adjust`, { kind: "adjustment", ...fields }),
    decisions: (query = {}) => app.list("/decisions", query),
    reverse: async (query = {}) => decide(`/decisions/${(await app.list("/decisions", query))[0].id}/reverse`),

    async pay(id, amount, reference = null) {
      await app.deliver(source, notified(id, amount, { externalReferenceId: reference }));
      return (await app.list("/payments", { q: id }))[0];
    },
    refund: (id, amount) => app.deliver(source, paymenticRefund(id, `R${++refunds}`, "DONE", amount)),
    statement: (...rows) => app.reconcile(source, csv(...rows)),

    async bill(reference, amount, fields = {}) {
      const { id } = await addInvoice(app, reference, amount, fields);
      const read = () => app.api("GET", `/invoices/${id}`);
      return { id, read, paid: async () => (await read()).paid };
    },

    async balanceOf(account) {
      const [{ balance }] = await app.sql`
        select trim_scale(coalesce(sum(case when debit = ${account} then amount else -amount end), 0)) as balance
        from transfers where ${account} in (debit, credit)`;
      return balance;
    },

    async expectProof() {
      const { results } = await verify(app.ctx, undefined, { rests: false });
      expect(results.flatMap(({ findings }) => findings)).toEqual([]);
    },
  };
}
