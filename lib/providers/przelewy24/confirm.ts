// The money is the merchant's only after `verify`. What a second `verify` does is not documented, so none is made blindly.
import { CallFailed, type CallAccess, type CallResult, type FollowUp } from "../contract/calls";
import type { StoredNotification } from "../contract/provider";
import { joinReplies } from "../toolkit/call";
import type { Fields } from "../toolkit/fields";
import { fieldsOf, refusal, send, sessionPath } from "./client";
import { exactFields, TRANSACTION } from "./read";
import { przelewy24Settings } from "./settings";
import { compactJson, signedFields, signOf, verifyBody } from "./signature";

/** Undefined unless the session's transaction is this very payment: a shop may use a session again. */
async function lookUp(access: CallAccess, payment: Fields) {
  const reply = await send(access, sessionPath(payment.text("sessionId")));
  const fields = fieldsOf(reply);
  if (fields === undefined) throw refusal(reply);
  const found = fields?.optionalObject("data")?.values;
  const isSame = ["orderId", "amount", "currency"].every((name) => found?.[name] === payment.values[name]);
  return isSame ? { status: found?.status, body: reply.body } : undefined;
}

function settledBy(found: Awaited<ReturnType<typeof lookUp>>): CallResult | undefined {
  const body = joinReplies({ transaction: found?.body });
  if (found?.status === TRANSACTION.verified) return { body, note: "A look-up showed that the payment is verified." };
  return found?.status === TRANSACTION.returned
    ? { body, note: "A look-up showed that the payment was returned." }
    : undefined;
}

async function verify(access: CallAccess, payment: Fields, { body }: StoredNotification): Promise<Buffer> {
  // A record from a pull is not signed, and names no merchant.
  const crc = access.secrets.find((secret) => !verifyBody(body, secret)) ?? access.secrets[0] ?? "";
  const posId = payment.values.posId ?? access.pointId;
  const merchantId = payment.values.merchantId ?? access.clientId ?? posId;
  const fields = {
    merchantId,
    posId,
    ...signedFields("verify", payment.values),
    sign: signOf("verify", payment.values, crc),
  };
  const reply = await send(access, "/transaction/verify", compactJson(fields));
  if (fieldsOf(reply)?.optionalObject("data")?.values.status !== "success") throw refusal(reply);
  return reply.body;
}

const unlessFailed = <T>(call: Promise<T>): Promise<T | undefined> =>
  call.catch((error: unknown) => {
    if (error instanceof CallFailed) return undefined;
    throw error;
  });

export const confirmPayment: FollowUp = async (given, notification, { triedBefore }) => {
  const payment = exactFields(notification.body);
  const own = given.further?.find(({ pointId }) => pointId === payment.values.posId);
  const access = { ...given, ...own };
  const isShops = przelewy24Settings.parse(access.settings).verifiedBy === "shop";

  // A record is old news, so somebody may have verified it since.
  if (triedBefore || isShops || !payment.has("sign")) {
    const found = await lookUp(access, payment);
    const settled = settledBy(found);
    if (settled) return settled;
    if (isShops)
      return {
        unknown: found
          ? "Your shop has not verified the payment yet."
          : "Przelewy24 does not show this payment under its session.",
      };
  }
  const verified = await verify(access, payment, notification);
  // Only the look-up names the customer. The money does not wait for it.
  const found = await unlessFailed(lookUp(access, payment));
  return {
    body: joinReplies({ verify: verified, transaction: found?.body }),
    note: "Przelewy24 accepted the verification.",
  };
};
