import Link from "next/link";
import type { Outputs } from "@/components/api/client";
import { journalPath } from "@/components/ledger/links";
import { Amount } from "@/components/ui/amount";
import { formatDay } from "@/components/ui/format";
import { toDecimal, toMicros } from "@/db/micros";
import { groupBy } from "@/lib/kernel/grouping";

type Row = Outputs["cash"]["list"]["data"][number];

const PLACES = { provider: "At providers", in_transit: "In transit", bank: "At the bank" } as const;

const totalOf = (rows: Row[]) => toDecimal(rows.reduce((sum, { balance }) => sum + toMicros(balance ?? "0"), 0n));

function pathOf({ place, source, accountId, mode, currency }: Row, day: string) {
  if (place === "bank") return `/bank/lines?account=${accountId}`;
  if (place === "in_transit") return `/bank/payouts?source=${source}&currency=${currency}`;
  return journalPath({ mode, source, currency, account: "provider_balance", last: day });
}

function noteOn({ place, balance, coveredThrough }: Row, day: string) {
  if (place !== "bank") return undefined;
  if (balance === null || coveredThrough === null) return "No statement gives its balance";
  return coveredThrough < day ? `As of ${formatDay(coveredThrough)}, its last statement` : undefined;
}

function CurrencyCard({ currency, rows, day }: { currency: string; rows: Row[]; day: string }) {
  const isWhole = rows.every(({ balance }) => balance !== null);
  return (
    <article aria-label={`Cash in ${currency}`} className="card flex min-w-0 flex-col gap-3 p-4">
      <div className="flex flex-wrap items-baseline justify-between gap-2">
        <h2 className="font-semibold">{isWhole ? currency : `${currency}, as far as known`}</h2>
        <Amount value={totalOf(rows)} currency={currency} className="text-xl font-semibold tracking-tight" />
      </div>
      {Object.entries(PLACES).map(([place, title]) => {
        const here = rows.filter((row) => row.place === place);
        const isKnown = place !== "bank" || here.some(({ balance }) => balance !== null);
        return (
          <dl key={place} className="border-t pt-2">
            <div className="flex justify-between gap-4 py-0.5 font-medium">
              <dt>{title}</dt>
              <dd>
                {isKnown ? (
                  <Amount value={totalOf(here)} currency={currency} />
                ) : (
                  <span className="font-normal text-muted">No statement</span>
                )}
              </dd>
            </div>
            {here.map((row) => (
              <div key={row.source ?? row.accountId} className="flex justify-between gap-4 py-0.5 pl-3">
                <dt className="min-w-0 wrap-anywhere">
                  <Link className="link" href={pathOf(row, day)}>
                    {row.name}
                  </Link>
                  <span className="block text-xs text-muted">{noteOn(row, day)}</span>
                </dt>
                <dd>
                  <Amount value={row.balance} currency={currency} />
                </dd>
              </div>
            ))}
          </dl>
        );
      })}
    </article>
  );
}

/** A card for each currency, at the end of `day`. */
export function CashTables({ rows, day }: { rows: Row[]; day: string }) {
  return (
    <div className="grid grid-cols-[repeat(auto-fill,minmax(min(21rem,100%),1fr))] items-start gap-4">
      {[...groupBy(rows, ({ currency }) => currency)].map(([currency, own]) => (
        <CurrencyCard key={currency} currency={currency} rows={own} day={day} />
      ))}
    </div>
  );
}
