import { mt940 } from "@/tools/fake-providers/bank-files";
import { startApp } from "./app";

export const ACCOUNT = "PL61109010140000071219812874";
const DAY = "2026-12-03";

/** A statement of the days that its entries have. An entry is `[cents, text, more]`. */
export function bankDays(entries, { opening = 0, ...rest } = {}) {
  const all = entries.map(([cents, text, more]) => ({ day: DAY, cents, text, ...more }));
  const days = all.map(({ day }) => day).sort();
  return { account: ACCOUNT, currency: "PLN", firstDay: days[0], lastDay: days.at(-1), opening, entries: all, ...rest };
}

export function formOf(content, fields = {}) {
  const form = new FormData();
  for (const [name, value] of Object.entries(fields))
    form.set(name, typeof value === "string" ? value : JSON.stringify(value));
  form.set("file", new Blob([content]), "statement");
  return form;
}

export async function startBanking() {
  const app = await startApp({ now: "2026-12-29T09:00:00Z" });
  /** Each step takes a moment, so that what comes later is newer. */
  async function settle() {
    app.clock.advance(1000);
    await app.work();
    await app.work();
  }
  async function upload(content, mapping = undefined) {
    const { id } = await app.api("POST", "/bank-statements", formOf(content, mapping && { mapping }));
    await settle();
    return app.api("GET", `/bank-statements/${id}`);
  }
  const lines = async (query = {}) => (await app.list("/bank-lines", query)).reverse();
  return {
    ...app,
    settle,
    upload,
    lines,
    statement: (entries, days = undefined) => upload(mt940(bankDays(entries, days))),
    states: async () => (await lines()).map(({ state }) => state),
    bill: (reference, amount, more = {}) =>
      app.api("POST", "/invoices", { reference, amount, currency: "PLN", mode: "live", ...more }),
    paid: async () =>
      Object.fromEntries((await app.list("/invoices")).map(({ reference, paid }) => [reference, Number(paid)])),
    inBank: async () =>
      (
        await app.sql`select coalesce(sum(case debit when 'bank' then amount else -amount end), 0)::float as sum
        from transfers where 'bank' in (debit, credit)`
      )[0].sum,
    open: async () => (await app.list("/exceptions", { status: "open" })).map(({ kind }) => kind).sort(),
    async act(path, fields = {}) {
      const outcome = await app.api("POST", path, { reason: "As the bank says", ...fields });
      await settle();
      return outcome;
    },
    async findings() {
      const { id } = await app.api("POST", "/verifications", {});
      await settle();
      const { status, checks } = await app.api("GET", `/verifications/${id}`);
      return [status, ...checks.flatMap(({ findings }) => findings)];
    },
  };
}
