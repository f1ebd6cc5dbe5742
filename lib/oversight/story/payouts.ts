import { payoutsCarrying } from "@/lib/books/payouts/carried";
import { groupBy } from "@/lib/kernel/grouping";
import { dashboardUrlOf } from "@/lib/registers/sources/dashboard";
import { notBefore, type LineMaker } from "./line";

export const payouts: LineMaker = async ({ payment, source, names }, ctx) => {
  const carried = await payoutsCarrying(ctx, source.id, names);
  return [...groupBy(carried, ({ payout }) => payout.id).values()].flatMap((rows) =>
    rows.slice(0, 1).map(({ payout: { id, externalId, sentAt, endedAt, arrivedOn } }) => {
      const kinds = new Set(rows.map(({ item }) => item.kind));
      const what = kinds.has("payment") ? "Paid out" : `Its ${[...kinds].join(" and ")} was counted`;
      const outcome = endedAt
        ? ", which did not go through"
        : arrivedOn
          ? `, which reached the bank on ${arrivedOn}`
          : "";
      return {
        kind: "payout",
        at: notBefore(sentAt, payment.paidAt),
        text: `${what} in the payout ${externalId}${outcome}.`,
        tone: "neutral",
        page: `/bank/payouts/${id}`,
        providerUrl: dashboardUrlOf(source, { kind: "payout", externalId, account: payment.account }),
      };
    }),
  );
};
