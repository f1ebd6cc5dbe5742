import type { Subject } from "../sampling/subject";
import { standardMessage } from "./samples";

export const subjects: Record<string, Subject> = {
  standard: {
    provider: "standard",
    signed: (body) => standardMessage(body),
    books: false,
    paid: (id) => [standardMessage({ type: "order.paid", data: { id, total: 1250 } })],
  },
};
