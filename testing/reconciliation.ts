import { recheckGaps } from "@/lib/finance/reconciliation/gaps/recheck";
import { paymenticTransaction } from "@/lib/providers/paymentic/samples";
import { paymenticApi } from "@/tools/fake-providers/paymentic-api";
import { startApp } from "./app";
import { serve } from "./loopback";

export const NOW = "2026-12-03T12:00:00Z";
export const NOON = "2026-12-01T12:00:00Z";
export const DAY = { from: "2026-12-01", to: "2026-12-02" };
export const HEADER = "id,amount,currency,status,date";

export const row = (id, amount = "10.00", { currency = "PLN", status = "paid", at = NOON } = {}) =>
  [id, amount, currency, status, at].join(",");
export const csv = (...rows) => [HEADER, ...rows].join("\n");

export const notified = (id, amount = "10.00", { status = "PAID", at = NOON, ...fields } = {}) =>
  paymenticTransaction(id, status, amount, { commission: null, ...fields }, { at: new Date(at) });

export const transactionAt = (id, fields?) => ({
  id,
  status: "PAID",
  amount: "10.00",
  createdAt: NOON,
  paidAt: NOON,
  ...fields,
});

export function statementForm(fields, content) {
  const form = new FormData();
  for (const [name, value] of Object.entries(fields))
    form.set(name, typeof value === "string" ? value : JSON.stringify(value));
  form.set("file", new Blob([content]), "statement.csv");
  return form;
}

/** The app two days after `DAY`, with shorthands for reconciling. */
export async function startReconciling({ now = NOW, env = {} } = {}) {
  const app = await startApp({ now, env });

  async function report(id) {
    const gaps = await app.list(`/reconciliations/${id}/gaps`);
    const found = gaps.map(({ kind, externalId }) => `${kind} ${externalId}`).sort();
    const gap = (externalId) => gaps.find((each) => each.externalId === externalId);
    return { ...(await app.api("GET", `/reconciliations/${id}`)), gaps, found, gap };
  }

  async function settle() {
    await app.work();
    await app.drainInbox();
    await recheckGaps(app.ctx);
  }

  return {
    ...app,
    report,
    settle,

    /** Against `content`, or without it by a pull. */
    async reconcile(source, content?, fields = {}) {
      const request = { source: source.slug, ...DAY, ...fields };
      const { id } = await app.api(
        "POST",
        "/reconciliations",
        content === undefined ? request : statementForm(request, content),
      );
      await settle();
      return report(id);
    },

    async apply(...gaps) {
      for (const { id } of gaps) await app.api("POST", `/gaps/${id}/apply`, { reason: "checked" });
      await settle();
    },

    /** A Paymentic source whose API answers from `transactions`. */
    async addPulledSource(transactions, options = {}) {
      const provider = paymenticApi(transactions);
      const api = { baseUrl: await serve(provider.listener), key: "sample-key", pointId: "000cb241" };
      return { ...(await app.addSource("paymentic", { api, ...options })), provider };
    },

    /** Such as "PLN 10.00 received, 0.19 fees". */
    async balances(source) {
      const { data } = await app.api("GET", `/sources/${source.slug}/balances`);
      const moved = (balance) =>
        ["received", "refunded", "disputed", "fees"].filter((name) => Number(balance[name]) !== 0);
      return data
        .filter((balance) => moved(balance).length > 0)
        .map(
          (balance) =>
            `${balance.currency} ${moved(balance)
              .map((name) => `${balance[name]} ${name}`)
              .join(", ")}`,
        )
        .sort();
    },

    openExceptions: (source) => app.list("/exceptions", { source: source.slug, status: "open" }),
  };
}
