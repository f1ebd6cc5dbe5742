import { expect, test } from "vitest";
import { connectSource } from "@/testing/fake-account";
import { NOON, startReconciling } from "@/testing/reconciliation";
import { paypalPayment, paypalRow } from "./sample-objects";
import { paypalEvent } from "./samples";

const noon = new Date(NOON);
const HEADER =
  "Date,Time,TimeZone,Type,Status,Currency,Gross,Fee,Net,Transaction ID,Reference Txn ID,Invoice Number,Balance Impact";
const download = (...rows) => `\ufeff${[HEADER, ...rows.map((row) => `12/01/2026,04:00:00,PST,${row}`)].join("\r\n")}`;
const monthFirst = { mapping: { dateOrder: "month_first" } };

test("a download agrees with the notifications, finds what they missed, and books nothing that a pull has", async () => {
  const app = await startReconciling();
  const { source, account, address } = await connectSource(app, "paypal");
  const [kept, lost, won] = ["KEPT", "LOST", "WON"].map((id) =>
    paypalPayment(120_000, "EUR", { id, fee: 350, at: noon }),
  );
  const events = [
    ...[kept, won].map((one) => paypalEvent("PAYMENT.CAPTURE.COMPLETED", one.capture())),
    paypalEvent("PAYMENT.CAPTURE.REFUNDED", kept.refund("R1", 2000, noon, { returnedFee: 50 })),
    paypalEvent("PAYMENT.CAPTURE.REVERSED", won.refund("CB", 120_000)),
  ];
  await app.deliver(source, ...events.map(address));
  const file = download(
    ...["KEPT", "LOST", "WON"].map(
      (id) => `Express Checkout Payment,Completed,EUR,"1,200.00",-3.50,"1,196.50",${id},I-SUB,order-${id},Credit`,
    ),
    "Payment Refund,Completed,EUR,-20.00,0.50,-19.50,R1,KEPT,,Debit",
    "Payment Refund,Completed,EUR,-5.00,0.00,-5.00,R2,KEPT,,Debit",
    'Chargeback,Completed,EUR,"-1,200.00",0.00,"-1,200.00",CB,WON,,Debit',
    'Chargeback Reversal,Completed,EUR,"1,200.00",0.00,"1,200.00",UNDONE,CB,,Credit',
    "General Authorization,Pending,EUR,80.00,0.00,80.00,AUTH,,,Memo",
    "General Withdrawal,Completed,EUR,-300.00,-1.00,-301.00,W1,,,Debit",
    "General Currency Conversion,Completed,EUR,-10.00,0.00,-10.00,FX,,,Debit",
    "General Currency Conversion,Completed,USD,11.00,0.00,11.00,FX,,,Credit",
    "Crypto Purchase,Completed,EUR,-9.00,0.00,-9.00,ODD,,,Debit",
  );
  const run = await app.reconcile(source, file, monthFirst);
  expect(run.summary).toMatchObject({ layout: "PayPal activity download", unknownTypes: ["Crypto Purchase"] });
  const placed = run.gaps.filter(({ kind }) => kind !== "row_unplaced");
  expect(placed.map(({ kind, externalId }) => `${kind} ${externalId}`).sort()).toEqual([
    "dispute_differs WON",
    "missing_here LOST",
    "refund_differs KEPT",
  ]);
  await app.apply(...placed);
  const books = ["EUR 3600.00 received, 25.00 refunded, 11.00 fees"];
  expect(await app.balances(source)).toEqual(books);
  expect(await app.list("/payments", { q: "LOST" })).toMatchObject([{ reference: "order-LOST" }]);

  account.objects.push(
    ...[kept, lost, won].map((one) => one.row()),
    paypalRow({ id: "W1", code: "T0400", gross: -30_000, fee: -100, currency: "EUR", at: noon }),
  );
  await app.reconcile(source);
  await app.deliver(
    source,
    address(paypalEvent("PAYMENT.CAPTURE.COMPLETED", lost.capture())),
    address(paypalEvent("PAYMENT.CAPTURE.REFUNDED", kept.refund("R2", 500))),
  );
  expect(await app.balances(source)).toEqual(books);
  expect(await app.sql`select from transfers where kind = 'payout'`).toHaveLength(1);
});

test("a German download needs no mapping, and a row that does not add up reaches a person", async () => {
  const app = await startReconciling();
  const source = await app.addSource("paypal");
  const file = [
    "Datum;Uhrzeit;Zeitzone;Typ;Status;Währung;Brutto;Gebühr;Netto;Transaktionscode;Zugehöriger Transaktionscode;Auswirkung auf Guthaben",
    "01.12.2026;13:00:00;CET;PayPal Express-Zahlung;Abgeschlossen;EUR;1.653,75;-41,53;1.612,22;P1;;Haben",
    "01.12.2026;13:05:00;CET;Rückzahlung;Abgeschlossen;EUR;-53,75;0,00;-53,75;R1;P1;Soll",
    "01.12.2026;13:10:00;CET;Website-Zahlung;Abgeschlossen;EUR;10,00;-1,00;5,00;P2;;Haben",
    "01.12.2026;13:15:00;CET;Rückzahlung;Abgeschlossen;EUR;7,00;0,00;7,00;R2;BOUGHT;Haben",
  ].join("\n");
  const run = await app.reconcile(source, file);
  expect(run.gaps.map(({ kind }) => kind).sort()).toEqual(["missing_here", "row_unplaced", "row_unplaced"]);
  await app.apply(run.gap("P1"));
  expect(await app.balances(source)).toEqual(["EUR 1653.75 received, 53.75 refunded, 41.53 fees"]);
});
