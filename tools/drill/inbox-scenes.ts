import assert from "node:assert/strict";
import { newTransactionId, paymenticPaid, paymenticTransaction } from "@/lib/providers/paymentic/samples";
import { AMOUNT, openShop, type Scene } from "./scene";

const COPIES = 25;

export const repeatScene: Scene = {
  claim: "A repeat has one effect.",
  async play(scratch, saw) {
    await scratch.startServer();
    const shop = await openShop(scratch);
    const notification = paymenticPaid(AMOUNT);
    const acknowledged = await Promise.all(Array.from({ length: COPIES }, () => shop.send(notification)));
    assert.ok(acknowledged.every(Boolean), "Every copy must be acknowledged.");
    saw(`${COPIES} copies were sent at once, and each was acknowledged.`);
    const { externalId, receipts } = await shop.bookedOnce();
    assert.equal(receipts, COPIES);
    saw(`Notification ${externalId} has ${receipts} receipts and one transfer, of ${AMOUNT} PLN.`);
  },
};

export const replayScene: Scene = {
  claim: "One record is traced and replayed.",
  async play(scratch, saw) {
    await scratch.startServer();
    const { client } = scratch;
    const shop = await openShop(scratch);
    const [transactionId, reference, reason] = [newTransactionId(), "ORDER-1001", "The drill's replay"];
    await shop.send(paymenticTransaction(transactionId, "PAID", AMOUNT, { externalReferenceId: reference }));
    await shop.bookedOnce();

    const [payment] = (await client.payments.list({ q: reference })).data;
    const [notification] = (await client.notifications.list({ q: transactionId })).data;
    assert.ok(
      payment?.externalId === transactionId && notification,
      "The search must find the payment and its notification.",
    );
    const { id, externalId } = notification;
    assert.ok((await (await client.notifications.body({ id })).text()).includes(reference));
    saw(`The reference ${reference} led to payment ${transactionId}, to notification ${externalId}, and to its bytes.`);

    assert.deepEqual((await client.notifications.replay({ id, preview: true })).preview?.transfers, []);
    await client.notifications.replay({ id, reason });
    const { timeline } = await shop.bookedOnce();
    assert.ok(JSON.stringify(timeline).includes(reason), "The timeline must give the replay's reason.");
    saw("The preview said that nothing would move, and after the replay there is still one transfer.");
    saw(`Its timeline: ${timeline.map(({ step }) => step).join(", ")}.`);
  },
};
