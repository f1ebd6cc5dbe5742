import { traverseContractProcedures } from "@orpc/server";
import { expect, test } from "vitest";
import { startApp } from "@/testing/app";
import { browserSession } from "@/testing/browser-session";
import { router } from "./router";

// The policy, stated apart from the operations' own definitions, so that a new or too open operation fails here.
const WHO_MAY: Record<string, string> = {
  "stranger app viewer support finance admin": "alerts.monitor",

  "app viewer support finance admin": `
    people.me messages.types invoices.list invoices.get
    wallets.list wallets.get wallets.entries wallets.exportEntries wallets.statement wallets.history
    holds.get holds.list recurringCharges.list topUps.list topUps.get topUps.getStop`,

  "app finance admin": `
    invoices.create invoices.update invoices.cancel
    wallets.create wallets.update wallets.credit wallets.debit wallets.debitBatch
    wallets.deliveryReceipt holds.create holds.capture holds.release recurringCharges.create recurringCharges.end`,

  "viewer support finance admin": `
    ledger.accounts ledger.trialBalance ledger.journal ledger.transfer reports.ageing reports.timeToClose
    months.list months.get months.trialBalance months.providerBalances months.walletRollForward months.dailyJournal
    months.walletStatements ledger.accountTotals
    changes.mark home.get search.find company.get people.list keys.list keys.create keys.revoke alerts.status alerts.limits
    providers.list sources.list sources.get sources.balances retention.get
    mappings.presets mappings.get mappings.versions
    notifications.list notifications.get notifications.histogram notifications.types payments.list payments.get
    endpoints.list endpoints.get messages.list messages.get outbox.get
    exceptions.list exceptions.get exceptionGroups.list exceptionGroups.get exceptionGroups.counts
    decisions.list decisions.get
    approvals.list approvals.get replays.list replays.get replays.results rejections.list rejections.health
    reconciliations.list reconciliations.get reconciliations.gaps reconciliations.settings reconciliations.calendar
    gaps.list gaps.get gaps.export outages.list verifications.list verifications.get`,

  "support finance admin": `
    notifications.body notifications.content messages.body files.download rejections.content
    reconciliations.download reconciliations.rows reconciliations.create reconciliations.retry
    notifications.replay messages.replay endpoints.test endpoints.recover topUps.check files.upload
    simulator.sendSamples wallets.resume verifications.start
    exceptions.assign exceptions.close exceptions.snooze exceptions.reschedule exceptions.comment exceptions.reopen
    exceptionGroups.assign exceptionGroups.snooze exceptionGroups.close
    replays.preview replays.start replays.cancel rejections.readmit rejections.dismiss gaps.apply gaps.applyMany`,

  "finance admin": `
    ledger.setCodes ledger.record months.stateBalance months.pullBalance months.close months.pack
    audit.list audit.actions audit.export
    topUps.giveUp topUps.setStop wallets.import wallets.importFile wallets.switchTopUpsOn
    decisions.reverse payments.creditWallet invoices.writeOff
    exceptionGroups.correct exceptionGroups.adjust
    exceptions.correct exceptions.adjust invoices.match approvals.preview approvals.approve approvals.decline
    reconciliations.previewFile reconciliations.book reconciliations.discard reconciliations.standing reconciliations.sign
    reconciliations.configure reconciliations.forgetMappings gaps.accept`,

  admin: `
    company.update people.invite people.update people.reset people.remove
    alerts.setLimits alerts.setQuietLimit channels.list channels.save channels.remove channels.test
    sources.create sources.update mappings.preview mappings.impact mappings.save
    retention.set erasures.create erasures.list erasures.get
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
  for (const role of ["app", "viewer", "support", "finance", "admin"])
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
  for (const role of ["viewer", "support", "finance", "admin"]) {
    const browser = browserSession(app.url);
    await browser.join((await app.api("POST", "/people", { email: `${role}@example.org`, role })).link);
    callers[role] = { cookie: browser.cookie() };
  }
  const call = ({ name }, headers) =>
    fetch(`${app.url}/api/rpc/${name.replaceAll(".", "/")}`, { method: "POST", headers, body: '{"json":{}}' });
  expect(await whoGetsIn(callers, call)).toEqual(expected);
}, 120_000);
