import { expect, test } from "vitest";
import { mollieCall, molliePayment } from "@/lib/providers/mollie/samples";
import { connectSource } from "@/testing/fake-account";
import { NOON, startReconciling } from "@/testing/reconciliation";
import { MOLLIE_KEYS } from "@/tools/fake-providers/mollie";
import { reviewUnclearMovements } from "./unclear-movements";

test("fees that a Mollie source has from both a token's pull and a key's export are raised until one goes", async () => {
  const app = await startReconciling();
  for (const order of ["pull upload", "upload pull"]) {
    const { source, account, api } = await connectSource(app, "mollie");
    const payment = molliePayment("60.00", { fee: "0.29" }, new Date(NOON));
    account.objects.push(payment);
    await app.deliver(source, mollieCall(payment));
    const file = `Date,Currency,Amount,Status,ID,Description,Settlement amount
2026-12-01 12:00:00,EUR,60.00,paidout,${payment.id},Order,60.00
2026-12-02 13:00:00,EUR,-0.29,,,Withheld fees MOL-1,-0.29`;
    let statement;
    for (const step of order.split(" ")) {
      const key = step === "pull" ? api : { ...api, key: MOLLIE_KEYS.live, pointId: null };
      await app.api("PATCH", `/sources/${source.slug}`, { api: key });
      if (step === "pull") await app.reconcile(source);
      else statement = await app.reconcile(source, file, { to: "2026-12-03" });
    }
    const raised = async () => reviewUnclearMovements(app.ctx).then(() => app.openExceptions(source));
    expect(await raised(), order).toMatchObject([{ kind: "fee_unclear", amount: "0.29" }]);

    await app.api("POST", `/reconciliations/${statement.id}/discard`, { reason: "the pull has its fees" });
    await app.settle();
    expect(await raised()).toMatchObject([{ kind: "gap", amount: "0.29" }]);
    await app.apply(...(await app.list("/gaps", { status: "open" })));
    expect([await app.balances(source), await raised()]).toEqual([["EUR 60.00 received, 0.29 fees"], []]);
  }
});
