// The expected figures were added up from the story in testing/months.ts, and never read from the product.
import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { parseCsv, readCsv, unzip } from "@/testing/downloads";
import { buildOctober, waiversOf } from "@/testing/months";

const lines = (rows, fields) =>
  rows.map((row) =>
    fields
      .split(" ")
      .map((field) => row[field] ?? "-")
      .join(" "),
  );
const cents = (amounts) => Math.round(amounts.reduce((sum, amount) => sum + Number(amount) * 10_000, 0)) / 10_000;

const BALANCE =
  "source currency opening payments refunds disputes fees payouts conversions other closing providerBalance";
const PROVIDER_BALANCES = [
  "cards USD 0.00 90.00 15.00 0.00 0.00 0.00 0.00 0.00 75.00 -",
  // 40.00 - 0.40 | 100.00 + 10.01 + 20.02 + 30.03 + 200.00 | fees 1.20 + 2.40
  "shop PLN 39.60 360.06 12.50 0.00 3.60 150.00 0.00 0.00 233.56 233.56",
  "stripe EUR 0.00 50.00 0.00 0.00 0.00 0.00 -50.00 0.00 0.00 0.00",
  // 200.00 - 6.10 | 1000.00 + 80.00 | fees 29.30 + 2.62 + 15.00 + 1.90 + 2.50
  "stripe USD 193.90 1080.00 125.50 80.00 51.32 900.00 55.00 0.00 172.08 172.08",
];

const TRIAL_BALANCE = [
  "EUR provider_balance stripe 0.00 0.00",
  "EUR conversions - 50.00 0.00",
  "EUR collections - 0.00 50.00",
  "PLN provider_balance shop 233.56 0.00",
  "PLN bank - 150.00 0.00",
  "PLN collections - 0.00 387.56",
  "PLN fees - 4.00 0.00",
  "USD provider_balance cards 75.00 0.00",
  "USD provider_balance stripe 172.08 0.00",
  "USD bank - 900.00 0.00",
  "USD conversions - 0.00 55.00",
  // 200.00 + 1080.00 - 125.50 - 80.00; the top-up and its refund pass through.
  "USD collections - 0.00 1074.50",
  "USD wallets - 0.00 125.0025",
  "USD revenue - 0.00 29.9975",
  "USD fees - 57.42 0.00",
  "USD granted_credits - 80.00 0.00",
];

test("a month with refunds, a dispute, fees, three currencies, payouts, wallets and a clock change agrees to the cent", async () => {
  const { app, acme } = await buildOctober();
  const report = (name, query?) => app.list(`/months/2026-10/${name}`, query);
  const codes = [
    { account: "provider_balance", code: "1300" },
    { account: "provider_balance", source: "shop", code: "1310" },
    { account: "collections", code: "4000" },
  ];
  await app.api("PATCH", "/ledger/accounts", { codes });
  const statement = new FormData();
  statement.set("file", new Blob(["Closing balance 233.56"]), "../october.txt");
  const file = await app.api("POST", "/files", statement);
  await app.api("POST", "/months/2026-10/provider-balances", {
    source: "shop",
    currency: "PLN",
    amount: "233.56",
    fileId: file.id,
  });
  await app.api("POST", "/months/2026-10/provider-balances/pull", { source: "stripe" });

  expect(lines(await report("provider-balances"), BALANCE)).toEqual(PROVIDER_BALANCES);
  expect(lines(await report("provider-balances", { mode: "test" }), "source closing")).toEqual(["trial 999.00"]);
  const balances = await report("trial-balance");
  expect(lines(balances, "currency account source debit credit")).toEqual(TRIAL_BALANCE);
  expect(await app.list("/ledger/trial-balance", { asOf: "2026-10-31" })).toEqual(balances);

  // acme: 30 - 2, then - 18 + 90 - 15. bolt: 50 - 0.0075 - 9.99.
  expect(
    lines(await report("wallet-roll-forward"), "opening topUps credits usage charges refunds closing sumOfWallets"),
  ).toEqual(["28.00 90.00 50.00 18.0075 9.99 15.00 125.0025 125.0025"]);
  expect(lines(await report("wallet-statements", { limit: "1" }), "reference opening added taken closing")).toEqual([
    "acme 28.00 90.00 33.00 85.00",
    "bolt 0.00 50.00 9.9975 40.0025",
  ]);
  const { from, to } = await app.api("GET", "/months/2026-10");
  expect([from, to]).toEqual(["2026-09-30T22:00:00.000Z", "2026-10-31T23:00:00.000Z"]);
  expect(await app.api("GET", `${acme.path}/statement?from=${from}&to=${to}`)).toMatchObject({
    closingBalance: "85.00",
  });

  const daily = await report("daily-journal");
  const longDay = daily.filter(({ day, currency }) => currency === "PLN" && day >= "2026-10-24" && day <= "2026-10-26");
  expect(lines(longDay, "day code debit credit")).toEqual([
    "2026-10-25 1310 30.03 0.00",
    "2026-10-25 4000 0.00 30.03",
    "2026-10-26 1310 30.03 0.00",
    "2026-10-26 4000 0.00 30.03",
  ]);
  const ofLongDay = await app.list("/ledger/transfers", { first: "2026-10-25", last: "2026-10-25" });
  expect(lines(ofLongDay, "day externalId")).toEqual(["2026-10-25 LONG-DAY-END", "2026-10-25 LONG-DAY-START"]);

  // September's balance, and the month as the daily journal and as the full journal have it, give October's.
  const september = await app.list("/months/2026-09/trial-balance");
  const journal = await app.list("/ledger/transfers", { first: "2026-10-01", last: "2026-10-31", limit: "3" });
  for (const { account, source, currency, debit, credit } of balances) {
    const isOwn = (row) => row.currency === currency && (!source || row.source === source);
    const net = (rows) =>
      rows.filter((row) => isOwn(row) && row.account === account).flatMap((row) => [row.debit, -row.credit]);
    const moved = journal
      .filter(isOwn)
      .map((row) => row.amount * (+(row.debit === account) - +(row.credit === account)));
    expect(cents([...net(september), ...net(daily)]), account).toBeCloseTo(debit - credit, 4);
    expect(cents([...net(september), ...moved]), account).toBeCloseTo(debit - credit, 4);
  }

  // Each line of a roll-forward leads to transfers that add up to it.
  const behind = async (query) => {
    const filter = `first=2026-10-01&last=2026-10-31&currency=USD&${query}`;
    const { totals } = await app.api("GET", `/ledger/account-totals?${filter}`);
    expect(await app.list("/ledger/transfers", Object.fromEntries(new URLSearchParams(filter)))).toHaveLength(
      totals[0].transfers,
    );
    return lines(totals, "debit credit net");
  };
  expect(await behind("account=wallets&kind=wallet_funding")).toEqual(["0.00 90.00 -90.00"]);
  expect(await behind("account=wallets&kind=wallet_refunds")).toEqual(["15.00 0.00 15.00"]);
  expect(await behind("account=wallets&kind=wallet_credits")).toEqual(["0.00 50.00 -50.00"]);
  expect(await behind("account=provider_balance&source=stripe")).toEqual(["1135.00 1156.82 -21.82"]);

  const [last] = journal.filter(({ externalId }) => externalId === "LAST");
  expect(JSON.parse((await app.call("GET", `/notifications/${last.notificationId}/body`)).bytes)).toMatchObject({
    amount: "200.00",
  });
  const [payout] = await app.list("/ledger/transfers", { account: "bank", source: "shop" });
  const { proposalId } = await app.api("GET", `/ledger/transfers/${payout.id}`);
  expect(await app.api("GET", `/approvals/${proposalId}`)).toMatchObject({ reason: "On the bank statement" });

  // 360.06 + 12.50 + 3.60 + 150.00
  const exported = await readCsv(app, "/exports/months-daily-journal?month=2026-10");
  expect(exported.totals).toEqual(
    expect.arrayContaining(["Debit 526.16 PLN", "Credit 526.16 PLN", `${daily.length} rows`]),
  );

  for (const { id } of await app.list("/exceptions", { status: "open" }))
    await app.api("POST", `/exceptions/${id}/close`, {
      resolution: "accepted",
      reason: "As agreed",
      evidence: "Ticket 9",
    });
  await app.api("POST", "/months/2026-10/close", {
    signedAs: "A Controller",
    waive: await waiversOf(app, "2026-10"),
    note: "No statements",
  });
  const pack = unzip((await app.call("GET", "/months/2026-10/pack")).bytes);
  const packed = (name) => parseCsv(Buffer.from(pack[name], "latin1"));
  expect(pack["sign-off.txt"]).toMatch(/Signed off by A Controller[^]*No statements[^]*shop: 35 days never reconciled/);
  expect(lines(packed("reports/provider-balances.csv").rows, "Source Closing")).toEqual([
    "cards 75.00",
    "shop 233.56",
    "stripe 0.00",
    "stripe 172.08",
  ]);
  expect(packed("reports/daily-journal.csv")).toEqual(exported);
  expect(packed("reports/journal.csv").totals).toEqual(
    expect.arrayContaining([
      "Debit provider_balance 360.06 PLN",
      "Credit provider_balance 166.10 PLN",
      `${journal.length} rows`,
    ]),
  );
  expect(packed("reports/wallet-statements.csv").totals).toContain("Closing 125.0025 USD");
  expect(packed("test-money/reports/journal.csv").totals).toEqual(
    expect.arrayContaining(["Debit provider_balance 999.00 PLN (test)", "1 row"]),
  );
  expect(packed("closed-exceptions.csv").rows).toContainEqual(
    expect.objectContaining({ Kind: "wallet_taken_back", Evidence: "Ticket 9" }),
  );
  expect(packed("approvals.csv").rows).toMatchObject([{ Status: "unreviewed", Reason: "On the bank statement" }]);
  expect(packed("audit-log.csv").rows).toContainEqual(
    expect.objectContaining({ Action: "months.close", Subject: "2026-10" }),
  );
  expect(Object.keys(pack)).toContainEqual(
    expect.stringMatching(/^reconciliations\/stripe\/2026-09-27 .*\/report\.txt$/),
  );
  expect(Object.entries(pack).filter(([name]) => name.startsWith("evidence/"))).toEqual([
    [expect.stringMatching(/^evidence\/[^/]+october\.txt$/), "Closing balance 233.56"],
  ]);
  const { SHA256SUMS, ...files } = pack;
  const sums = Object.entries(files).map(
    ([name, text]) => `${createHash("sha256").update(text, "latin1").digest("hex")}  ${name}\n`,
  );
  expect(SHA256SUMS).toBe(sums.join(""));
}, 60_000);
