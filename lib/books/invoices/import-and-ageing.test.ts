import { expect, test } from "vitest";
import { formOf, startBanking } from "@/testing/bank";

const FILE = `Sales, 2026
Numer faktury;Nabywca;Data wystawienia;Termin płatności;Netto;Brutto
FV/1;Ewa Sowa;01/09/2026;15/09/2026;1,00;1 230,00
FV/2;Ewa Sowa;01/11/2026;29/11/2026;1,00;20,00
FV/3;Jan Lis;01/12/2026;29/12/2026;1,00;30,00
FV/4;;28/11/2026;;1,00;40,00
Razem;;;;4,00;1 320,00`;

test("a file of invoices is taken whole and once, and what is owed ages by customer", async () => {
  const app = await startBanking();
  const send = async (content, fields = {}) =>
    (await app.call("POST", "/invoices/import", formOf(content, { mode: "live", currency: "PLN", ...fields }))).json;
  expect(await send(FILE, { preview: "true" })).toMatchObject({
    added: 4,
    overdue: 2,
    notRead: ["Netto"],
    passedOver: [7],
  });
  expect((await send(FILE.replace("FV/3", "FV/2"))).message).toContain("is also on line 4");
  expect((await send(FILE.replace(";30,00", ";-30,00"))).message).toContain("must be more than zero");
  expect(await app.list("/invoices")).toEqual([]);
  expect(await send(FILE)).toMatchObject({ added: 4, totals: [{ currency: "PLN", amount: "1320.00" }] });
  expect(await send(FILE)).toMatchObject({ added: 0, known: 4 });
  expect((await send(FILE.replace("30,00", "31,00"))).message).toContain("is registered for");

  const [{ id }] = await app.list("/invoices", { q: "jan" });
  expect(await app.api("PATCH", `/invoices/${id}`, { customer: "Lis SA" })).toMatchObject({
    issuedOn: "2026-12-01",
    dueAt: "2026-12-29T23:59:59.999Z",
  });
  await app.statement([[23000, "FV/1", { name: "SOWA EWA" }]]);
  expect(await app.api("GET", "/reports/invoice-ageing")).toMatchObject({
    totals: [
      {
        invoices: 4,
        notDue: "30.00",
        upTo30: "20.00",
        upTo60: "40.00",
        upTo90: "0.00",
        over90: "1000.00",
        total: "1090.00",
      },
    ],
    customers: [{ customer: "Ewa Sowa", total: "1020.00" }, { customer: null }, { customer: "Lis SA" }],
  });
  expect((await app.call("GET", "/reports/invoice-ageing.csv")).bytes.toString()).toContain(
    "Ewa Sowa,PLN,2,0.00,20.00",
  );
});
