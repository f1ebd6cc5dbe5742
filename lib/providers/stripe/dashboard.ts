import type { LinkedRecord } from "../contract/provider";
import type { StripeSettings } from "./settings";

const PAGES = { payment: "payments", dispute: "disputes", payout: "payouts", customer: "customers" };

/** A refund is shown on its payment's page. */
export function stripeDashboardUrl(record: LinkedRecord, settings: StripeSettings): string | undefined {
  const { kind, externalId, paymentExternalId, mode, account } = record;
  const [page, id] = kind === "refund" || !externalId ? [PAGES.payment, paymentExternalId] : [PAGES[kind], externalId];
  // A payout that was read from a statement may be known only by its balance transaction.
  if (!id || (kind === "payout" && !id.startsWith("po_"))) return undefined;
  const steps = [account ?? settings.account ?? [], mode === "test" ? "test" : [], page, id].flat();
  return `https://dashboard.stripe.com/${steps.map(encodeURIComponent).join("/")}`;
}
