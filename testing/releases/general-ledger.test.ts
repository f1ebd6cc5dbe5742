import { expect, test } from "vitest";
import { periodOf } from "@/lib/kernel/calendar/months";
import { askForJournal, downloadJournal, setEveryAccount } from "../general-ledger";
import { openRelease } from "./open";

test("the books of 0.1.0, locked with no journal, export once they have a home currency, rates and accounts", async () => {
  const { app } = await openRelease("0.1.0");
  const [{ month }] = await app.list("/months");
  const { to } = periodOf(month, (await app.api("GET", "/company")).timeZone);
  app.clock.set(to);
  await app.sql`update company set closed_until = ${to.toISOString()}`;
  await app.api("PATCH", "/company", { homeCurrency: "CHF" });
  await setEveryAccount(app);
  expect((await askForJournal(app, month, { format: "xero" })).status).toBe(409);
  const { missingRates } = await app.api("GET", `/months/${month}/journal-preview?format=xero`);
  for (const { currency, day } of missingRates)
    await app.api("POST", "/rates", { base: currency, quote: "CHF", rate: "0.5", day });
  for (const format of ["xero", "quickbooks", "datev"]) {
    const { name, lines } = await downloadJournal(app, month, format);
    expect([name.includes("DRAFT"), lines.length > 0]).toEqual([false, true]);
  }
});
