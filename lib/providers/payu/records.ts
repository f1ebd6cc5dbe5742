// PayU lists nothing by date. A pull asks for each order that is known here, with its refunds.
import type { ApiAccess, OfficialRecord, RecordsApi } from "../contract/records";
import { Fields } from "../toolkit/fields";
import { isObject } from "../toolkit/json";
import { patiently, readOrFail } from "../toolkit/records-calls";
import { getAtAnyPoint, orderPath } from "./api";
import { readOrder, refundFact, timeOf } from "./read";

/** A statement's id for a payment, which stands in until a notification gives the order's own. */
export const isStatementId = (id: string): boolean => /^\d+$/.test(id);

/** Undefined if PayU has no such record. Its document makes the refunds a bare list, which is wrapped here. */
function get(access: ApiAccess, path: string): Promise<Fields | undefined> {
  return patiently(access, "PayU", async () => {
    const answer = await getAtAnyPoint(access, path);
    if (answer && !("value" in answer)) return answer;
    return { value: answer && new Fields(isObject(answer.value) ? answer.value : { refunds: answer.value }) };
  });
}

async function findPayment(access: ApiAccess, orderId: string): Promise<OfficialRecord | undefined> {
  const asOf = access.now().getTime();
  const reply = isStatementId(orderId) ? undefined : await get(access, orderPath(orderId));
  const [order] = readOrFail(`PayU's order ${orderId}`, () => reply?.objects("orders") ?? []);
  if (!reply || !order) return undefined;
  const listed = order.values.status === "COMPLETED" ? await get(access, orderPath(orderId, "refunds")) : undefined;
  return readOrFail(`PayU's order ${orderId}`, () => {
    const refunds = listed?.objects("refunds") ?? [];
    const news = readOrder(order, reply, { at: timeOf(order, "orderCreateDate") ?? asOf, asOf });
    return {
      recordId: orderId,
      type: "record.order",
      record: {
        order: order.values,
        properties: reply.values.properties,
        refunds: refunds.map(({ values }) => values),
      },
      reading: { payment: { ...news, facts: [...news.facts, ...refunds.map((refund) => refundFact(refund, asOf))] } },
    };
  });
}

export const payuRecords: RecordsApi = {
  cannotCheck: [
    "PayU cannot list orders, so only those that are known here were asked for. An order whose notifications were all lost, or a lost refund of an older one, is found only by a statement.",
    "Commissions, payouts and the balance: only a statement has them.",
    "Chargebacks: PayU announces none, and has no API for them.",
    "PayU does not document what an order shows once it is captured in part. A statement has the amount that came.",
  ],
  statesRefunds: true,
  findPayment,
};
