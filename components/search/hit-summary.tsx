import type { Outputs } from "@/components/api/client";
import { PaymentStatusBadge } from "@/components/payments/payment-status";
import { Amount } from "@/components/ui/amount";
import { ModeBadge, StatusBadge } from "@/components/ui/badge";
import { humanize } from "@/components/ui/format";
import { Time } from "@/components/ui/time";

export type Hit = Outputs["search"]["find"]["data"][number];

export const SEARCH_HINT = "Order number, name, email, last four digits, amount or id";

/** A customer goes by the id of one of their payments. */
export const keyOf = ({ kind, id }: Hit) => `${kind} ${id}`;

export function HitSummary({ hit }: { hit: Hit }) {
  const Status = hit.kind === "payment" ? PaymentStatusBadge : StatusBadge;
  return (
    <div className="flex min-w-0 flex-1 items-start gap-3">
      <div className="min-w-0 flex-1">
        <div className="flex flex-wrap items-center gap-x-2">
          <span className="text-muted">{humanize(hit.kind).replace(" ", "-")}</span>
          <span className="max-w-full truncate font-medium">{hit.title}</span>
          {hit.status && <Status status={hit.status} />}
          {hit.mode && <ModeBadge mode={hit.mode} />}
        </div>
        {hit.customer && <div className="truncate text-xs">{hit.customer}</div>}
        <div className="line-clamp-2 text-xs text-muted wrap-anywhere">{hit.detail}</div>
      </div>
      <div className="text-right">
        {hit.amount !== null && <Amount value={hit.amount} currency={hit.currency} />}
        <div className="text-xs text-muted">
          <Time value={hit.at} />
        </div>
      </div>
    </div>
  );
}
