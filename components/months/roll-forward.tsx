import clsx from "clsx";
import Link from "next/link";
import type { ReactNode } from "react";
import { Amount } from "@/components/ui/amount";
import { StatusBadge } from "@/components/ui/badge";
import { formatAmount, isZero } from "@/components/ui/format";

interface Line {
  sign?: "+" | "−" | "=";
  label: string;
  amount: string | null;
  /** The page that lists the transfers behind this line. */
  href?: string;
}

interface RollForwardProps {
  title: string;
  currency: string;
  lines: Line[];
  /** How far the closing balance is from the figure that it is checked against. Null if there is no such figure. */
  difference: string | null;
  children?: ReactNode;
}

export function RollForwards({ children }: { children: ReactNode }) {
  return (
    <div className="grid grid-cols-[repeat(auto-fill,minmax(min(21rem,100%),1fr))] items-start gap-4">{children}</div>
  );
}

/** A balance from its opening to its closing, as a sum. */
export function RollForward({ title, currency, lines, difference, children }: RollForwardProps) {
  return (
    <article aria-label={title} className="card flex min-w-0 flex-col gap-2 p-4">
      <div className="flex flex-wrap items-center justify-between gap-2">
        <h3 className="min-w-0 font-semibold wrap-anywhere">{title}</h3>
        <Agreement difference={difference} currency={currency} />
      </div>
      <dl>
        {lines.map(({ sign, label, amount, href }) => (
          <div
            key={label}
            className={clsx(
              "flex justify-between gap-4 py-1",
              sign === "=" && "mt-1 border-t border-line-strong font-semibold",
            )}
          >
            <dt>
              <span className="inline-block w-4 text-muted">{sign}</span>
              {href && amount && !isZero(amount) ? (
                <Link className="link" href={href}>
                  {label}
                </Link>
              ) : (
                label
              )}
            </dt>
            <dd>
              <Amount value={amount} currency={currency} />
            </dd>
          </div>
        ))}
      </dl>
      {children}
    </article>
  );
}

function Agreement({ difference, currency }: Pick<RollForwardProps, "difference" | "currency">) {
  if (difference === null) return <StatusBadge status="unchecked" label="Not compared" />;
  if (isZero(difference)) return <StatusBadge status="agrees" tone="success" />;
  return <StatusBadge status="differs" tone="danger" label={`Differs by ${formatAmount(difference, currency)}`} />;
}
