import { traverseContractProcedures } from "@orpc/server";
import { expect, test } from "vitest";
import { startApp } from "@/testing/app";
import { browserSession } from "@/testing/browser-session";
import { router } from "./router";

// The policy, stated apart from the operations' own definitions, so that a new or too open operation fails here.
const WHO_MAY: Record<string, string> = {
  "stranger app viewer auditor support finance admin": "alerts.monitor",

  "app viewer auditor support finance admin": `
    people.me messages.types invoices.list invoices.get payments.list
    wallets.list wallets.get wallets.entries wallets.exportEntries wallets.statement wallets.history
    shadowComparisons.list shadowComparisons.get shadowComparisons.gaps
    holds.get holds.list recurringCharges.list topUps.list topUps.get topUps.getStop`,

  "app finance admin": `
    shadowComparisons.create shadowComparisons.discard
    invoices.create invoices.createMany invoices.update invoices.cancel
    wallets.create wallets.update wallets.credit wallets.debit wallets.debitBatch
    wallets.deliveryReceipt holds.create holds.capture holds.release recurringCharges.create recurringCharges.end`,

  "viewer auditor support finance admin": `
    ledger.accounts ledger.trialBalance ledger.journal ledger.transfer reports.ageing reports.timeToClose
    months.list months.get months.trialBalance months.providerBalances months.walletRollForward months.dailyJournal
    months.walletStatements ledger.accountTotals months.cash months.payouts months.bankLooseEnds
    journals.file journals.get journals.downloads journals.settings rates.list
    payouts.list payouts.get payouts.items cash.list
    changes.mark home.get search.find company.get people.list keys.list keys.create keys.revoke alerts.status alerts.limits
    account.get account.sessions account.endSession account.endOtherSessions
    providers.list sources.list sources.get sources.balances retention.get
    mappings.presets mappings.get mappings.versions
    notifications.list notifications.get notifications.histogram notifications.types payments.get payments.story
    refunds.list disputes.list
    endpoints.backfills endpoints.missed
    endpoints.list endpoints.get messages.list messages.get outbox.get
    exceptions.list exceptions.get exceptionGroups.list exceptionGroups.get exceptionGroups.counts
    decisions.list decisions.get notes.list digest.get digest.set home.trends
    bankAccounts.list bankStatements.list bankStatements.get bankLines.list bankLines.get bankRules.list invoices.ageing
    approvals.list approvals.get replays.list replays.get replays.results rejections.list rejections.health calls.list
    reconciliations.list reconciliations.get reconciliations.gaps reconciliations.settings reconciliations.calendar
    gaps.list gaps.get gaps.export outages.list verifications.list verifications.get`,

  "auditor support finance admin": `
    notifications.body notifications.content messages.body files.download rejections.content
    invoices.exportAgeing reconciliations.download reconciliations.rows payments.customer`,

  "auditor finance admin": `
    audit.list audit.actions audit.export months.pack bankLines.targets reconciliations.standing`,

  "auditor admin": `
    signIn.get channels.list backups.list backups.schedule erasures.list erasures.get`,

  "support finance admin": `
    reconciliations.create reconciliations.retry
    listeners.start listeners.exchange listeners.stop endpoints.stopBackfills
    payments.send payments.ask
    notifications.replay messages.replay endpoints.test endpoints.recover topUps.check files.upload
    simulator.sendSamples wallets.resume verifications.start
    exceptions.assign exceptions.close exceptions.snooze exceptions.reschedule exceptions.comment exceptions.reopen
    exceptionGroups.assign exceptionGroups.snooze exceptionGroups.close
    exceptions.raise notes.add notes.remove absences.set absences.end
    replays.preview replays.start replays.cancel calls.hurry rejections.readmit rejections.dismiss gaps.apply gaps.applyMany`,

  "finance admin": `
    ledger.setCodes ledger.record months.stateBalance months.pullBalance months.close
    journals.reissue journals.configure rates.create rates.remove rates.upload rates.fetch
    bankAccounts.update bankStatements.create bankStatements.preview bankStatements.retry bankStatements.propose
    bankStatements.discard bankLines.match bankLines.setAside bankRules.create bankRules.remove
    invoices.importFile
    topUps.giveUp topUps.setStop wallets.import wallets.importFile wallets.switchTopUpsOn
    decisions.reverse payments.creditWallet invoices.writeOff
    exceptionGroups.correct exceptionGroups.adjust
    exceptions.correct exceptions.adjust invoices.match approvals.preview approvals.approve approvals.decline
    reconciliations.previewFile reconciliations.book reconciliations.discard reconciliations.sign
    reconciliations.confirm reconciliations.configure reconciliations.forgetMappings gaps.accept`,

  admin: `
    company.update people.invite people.update people.reset people.remove
    signIn.setRules signIn.connect signIn.test signIn.disconnect signIn.mapGroup signIn.unmapGroup
    alerts.setLimits alerts.setQuietLimit channels.save channels.remove channels.test
    calls.testCredentials sources.create sources.update mappings.preview mappings.impact mappings.save
    sources.archive sources.unarchive backups.request backups.setSchedule
    retention.set erasures.create
    endpoints.backfill
    endpoints.create endpoints.update endpoints.remove endpoints.rotateSecret outbox.update`,
};

const expected = Object.fromEntries(
  Object.entries(WHO_MAY).flatMap(([callers, names]) => names.match(/\S+/g).map((name) => [name, callers])),
);

const operations = [];
traverseContractProcedures({ router, path: [] }, ({ contract, path }) => {
  operations.push({ name: path.join("."), ...contract["~orpc"].route });
});

// A list's export admits the same roles as the list.
for (const { name } of operations) expected[name] ??= expected[name.replace(/^exports\./, "")];

const CLOSED_TO_AUDITORS = {
  "approvals.preview": "It rehearses an approval under the caller's name. The proposal itself says what it would move.",
};

/** These change nothing but the caller's own keys, sessions and mail. */
const AUDITORS_OWN_AFFAIRS = [
  "account.endOtherSessions",
  "account.endSession",
  "digest.set",
  "keys.create",
  "keys.revoke",
];

test("an auditor may call every read, and no write, but for those listed with a reason", () => {
  const namesOf = (isRead, isOpen) =>
    operations
      .filter(({ name, method }) => (method === "GET") === isRead && expected[name].includes("auditor") === isOpen)
      .map(({ name }) => name)
      .sort();
  expect(namesOf(true, false)).toEqual(Object.keys(CLOSED_TO_AUDITORS));
  expect(namesOf(false, true)).toEqual(AUDITORS_OWN_AFFAIRS);
});

const NO_SUCH_ID = "00000000-0000-7000-8000-000000000000";

/** Calls every operation as every caller, with an input that names no record, and gives who got past the door. */
async function whoGetsIn(callers, call) {
  const admitted = {};
  for (const operation of operations) {
    const names = [];
    for (const [caller, headers] of Object.entries(callers)) {
      const reply = await call(operation, { ...headers, "content-type": "application/json" });
      const text = await reply.text();
      expect(text, operation.name).not.toContain("There is no route");
      expect(reply.status, `${operation.name}: ${text}`).not.toBe(500);
      if (reply.status !== (caller === "stranger" ? 401 : 403)) names.push(caller);
    }
    admitted[operation.name] = names.join(" ");
  }
  return admitted;
}

test("every operation admits the roles listed here and no others, by API key", async () => {
  const app = await startApp();
  const callers = { stranger: {} };
  for (const role of ["app", "viewer", "auditor", "support", "finance", "admin"])
    callers[role] = { authorization: `Bearer ${(await app.addPerson(role)).key}` };
  const call = ({ method, path }, headers) =>
    fetch(`${app.url}/api/v1${path.replace(/\{\w+\}/g, NO_SUCH_ID)}`, {
      method,
      headers,
      body: method === "GET" ? undefined : "{}",
    });
  expect(await whoGetsIn(callers, call)).toEqual(expected);
}, 120_000);

test("and the same roles through the dashboard's sessions", async () => {
  const app = await startApp();
  const callers = { stranger: {}, app: { authorization: `Bearer ${(await app.addPerson("app")).key}` } };
  for (const role of ["viewer", "auditor", "support", "finance", "admin"]) {
    const browser = browserSession(app.url);
    await browser.join((await app.api("POST", "/people", { email: `${role}@example.org`, role })).link);
    callers[role] = { cookie: browser.cookie() };
  }
  const call = ({ name }, headers) =>
    fetch(`${app.url}/api/rpc/${name.replaceAll(".", "/")}`, { method: "POST", headers, body: '{"json":{}}' });
  expect(await whoGetsIn(callers, call)).toEqual(expected);
}, 120_000);
