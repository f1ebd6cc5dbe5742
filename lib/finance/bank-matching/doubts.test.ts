// Lines that look like a match and are none, and books that change between a match and its booking.
import { expect, test } from "vitest";
import { startBanking } from "@/testing/bank";
import { payoutEvent } from "@/testing/payouts";
import { notified } from "@/testing/reconciliation";

const EWA = { name: "EWA SOWA", account: "PL27114020040000300201355387" };
const LATER = { day: "2026-12-07" };

test("a date, an account number, a refund and a provider's text do not pay the invoice that they resemble", async () => {
  const app = await startBanking();
  await app.addSource("stripe");
  const cases = [
    ["1/12/2026", "Przelew z dnia 1.12.2026", "unmatched"],
    ["2/12/2026", "Oplata z 2/12/2026", "unmatched"],
    ["12/2026", "Czynsz za 12/2026", "unmatched"],
    ["20261203", "Card settlement 20261203", "unmatched"],
    ["11402004", "Na konto PL27 1140 2004 0000 3002", "unmatched"],
    ["601234", "tel. 601 234 567", "unmatched"],
    ["INV-1042", "Refund of INV-1042", "unmatched"],
    ["FV/71", "Zwrot nadplaty FV/71", "unmatched"],
    ["FV/72", "Stripe payout FV/72", "unmatched"],
    ["3/12/2026", "Faktura 3.12.2026", "payment"],
    ["4/12/2026", "4/12/2026", "payment"],
    ["5/12/2026", "za 5/12/2026", "payment", "Ewa Sowa"],
    ["415/2026", "za 415/2026", "payment"],
    ["FV/73", "Zwrot kosztow FV/73", "payment", "Ewa Sowa"],
    ["FV/74", "/VAT/1,87/IDC/5260250274/INV/FV/74/TXT/towar", "payment"],
  ];
  for (const [index, [reference, , , customer]] of cases.entries())
    await app.bill(reference, `${index + 10}.00`, { customer });
  await app.statement(cases.map(([, text], index) => [(index + 10) * 100, text, EWA]));
  expect((await app.states()).map((state, index) => `${cases[index][1]}: ${state}`)).toEqual(
    cases.map(([, text, state]) => `${text}: ${state}`),
  );
});

test("a payout's plain number claims no other amount, and its own reference outranks another's amount", async () => {
  const app = await startBanking();
  const source = await app.addSource("stripe");
  const send = async (name, cents, value = undefined) => {
    const more = { sentAt: "2026-12-02T10:00:00Z", trace_id: value && { status: "supported", value } };
    await app.deliver(source, payoutEvent(name, cents, "paid", more));
    await app.settle();
  };
  await app.bill("20260042", "10.00");
  await send("plain", 5000, "20260042");
  await send("lost", 7000);
  await app.statement([
    [1000, "Invoice 20260042", EWA],
    [7000, "STRIPE TRACE67890"],
  ]);
  await send("traced", 7000, "TRACE67890");
  const statuses = (await app.list("/payouts")).map(({ externalId, status }) => `${externalId} ${status}`);
  expect([await app.states(), statuses.sort()]).toEqual([
    ["payment", "payout"],
    ["po_lost in_transit", "po_plain in_transit", "po_traced arrived"],
  ]);
});

test("sending back a duplicate that was set aside does not take back the transfer that paid", async () => {
  const app = await startBanking();
  await app.bill("FV/1", "10.00");
  await app.statement([
    [1000, "FV/1", EWA],
    [1000, "FV/1", EWA],
  ]);
  await app.act(`/bank-lines/${(await app.lines())[1].id}/set-aside`);
  await app.statement([[-1000, "Paid twice: FV/1", { ...EWA, ...LATER }]], { opening: 2000 });
  expect([await app.states(), await app.paid()]).toEqual([["payment", "aside", "unmatched"], { "FV/1": 10 }]);
});

test("a transfer is booked once, though a card paid its invoice or that was canceled before the approval", async () => {
  const app = await startBanking();
  const [second, source] = [await app.addPerson("finance"), await app.addSource()];
  const [, canceled] = [await app.bill("FV/1", "10.00"), await app.bill("FV/2", "20.00")];
  await app.bill("FV/3", "10.00");
  await app.deliver(source, notified("B", "10.00", { externalReferenceId: "FV/3" }));
  const { proposalId } = await app.statement([
    [1000, "FV/1"],
    [2000, "FV/2"],
    [1000, "FV/3"],
  ]);
  expect(await app.states()).toEqual(["payment", "payment", "unmatched"]);
  await app.deliver(source, notified("A", "10.00", { externalReferenceId: "FV/1" }));
  await app.act(`/invoices/${canceled.id}/cancel`);
  const approve = () => second.call("POST", `/approvals/${proposalId}/approve`, {});
  const replies = await Promise.all([approve(), approve()]);
  await app.settle();
  expect([replies.map(({ status }) => status).sort(), await app.inBank()]).toEqual([[200, 409], 30]);
  expect(await app.paid()).toEqual({ "FV/1": 20, "FV/2": 0, "FV/3": 10 });
  expect([await app.open(), await app.findings()]).toEqual([["invoice_overpaid"], ["passed"]]);
});

test("a number that is one slip from another invoice of that amount is only suggested, unless something confirms it", async () => {
  const app = await startBanking();
  const cases = [
    ["a wrong digit", ["FV/112", "FV/113"], "FV/112", "unmatched"],
    ["swapped digits", ["FV/245", "FV/254"], "FV/245", "unmatched"],
    ["a lost digit", ["FV/36", "FV/367"], "FV/36", "unmatched"],
    ["no near number", ["FV/411", "FV/499"], "FV/411", "payment"],
    ["the sender is its customer", ["FV/512", "FV/513"], "FV/512", "payment", "Ewa Sowa"],
    ["a number that only begins like it", ["FV/615", "FV/61"], "FV/615", "payment"],
  ];
  for (const [index, [, [named, rival], , , customer]] of cases.entries()) {
    await app.bill(named, `${index + 10}.00`, { customer });
    await app.bill(rival, `${index + 10}.00`);
  }
  for (const [reference, amount] of Object.entries({
    "FV/700": 1,
    "FV/812": 30,
    "FV/813": 30,
    "FV/901": 40,
    "FV/902": 40,
  }))
    await app.bill(reference, `${amount}.00`);
  await app.statement([
    ...cases.map(([, , text], index) => [(index + 10) * 100, text, EWA]),
    [3100, "FV/700, FV/812", EWA],
    // Each has a transfer of its own, so neither was meant by the other's.
    [4000, "FV/901", EWA],
    [4000, "FV/902", EWA],
  ]);
  expect(await app.states()).toEqual([...cases.map(([, , , state]) => state), "unmatched", "payment", "payment"]);
  const { note, suggestions } = await app.api("GET", `/bank-lines/${(await app.lines())[0].id}`);
  expect(note).toContain("FV/113");
  expect(suggestions.slice(0, 2).map(({ shares }) => shares[0].label)).toEqual(["FV/112", "FV/113"]);
});
