import type { Subject } from "../sampling/subject";
import { payuOrder, payuSigned } from "./samples";

const orderOf = (id: string) =>
  payuOrder(1250, "EUR", { id, reference: `order-${id}`, at: new Date("2026-03-02T10:00:00Z") });

export const subjects: Record<string, Subject> = {
  payu: {
    provider: "payu",
    signed: (body) => payuSigned(body),
    paid: (id) =>
      ["COMPLETED", "PENDING", "WAITING_FOR_CONFIRMATION"].map((status) => orderOf(id).notification(status)),
    refunded: (id) => [orderOf(id).refundNotification(`R${id}`, 250)],
  },
};
