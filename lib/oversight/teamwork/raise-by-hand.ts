import { z } from "zod";
import { SEVERITIES } from "@/db/schema/exceptions";
import type { Actor } from "@/lib/kernel/access";
import { id, positiveAmount, reason } from "@/lib/kernel/api/fields";
import type { Transaction } from "@/lib/kernel/context";
import { newId } from "@/lib/kernel/ids";
import { wholeAmount } from "@/lib/kernel/money/whole";
import { Refusal } from "@/lib/kernel/refusal";
import { requireOwner } from "@/lib/registers/exceptions/owners";
import { raiseExceptions } from "@/lib/registers/exceptions/raise";
import { readException, type ExceptionView } from "@/lib/registers/exceptions/view";
import { survivingPayment } from "./notes";

export const byHandInput = z.object({
  paymentId: id,
  cause: reason.describe("What is wrong, and what should be done."),
  ownerId: id.optional().describe("The caller, if absent."),
  severity: z.enum(SEVERITIES).default("normal"),
  amount: positiveAmount.optional().describe("At risk, in the payment's currency."),
});

export async function raiseByHand(
  tx: Transaction,
  { userId }: Actor,
  { paymentId, cause, severity, amount, ownerId = userId }: z.infer<typeof byHandInput>,
): Promise<ExceptionView> {
  const { id: survivorId, sourceId, currency } = await survivingPayment(tx, paymentId);
  await requireOwner(tx, ownerId);
  if (amount && !currency) throw new Refusal(422, "amount: the payment's currency is not known yet");
  const id = newId(tx.now());
  await raiseExceptions(tx, [
    {
      id,
      key: `by_hand:${id}`,
      kind: "by_hand",
      cause,
      fault: "Opened on a payment's page.",
      raisedBy: userId,
      ownerId,
      severity,
      sourceId,
      paymentId: survivorId,
      currency,
      amount: amount && currency ? wholeAmount(amount, currency) : undefined,
    },
  ]);
  return readException(tx, id);
}
