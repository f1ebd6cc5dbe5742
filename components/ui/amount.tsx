import clsx from "clsx";
import { formatDecimal, isZero } from "./format";

interface AmountProps {
  value: string | null | undefined;
  currency: string | null | undefined;
  /** Puts "+" before a positive amount. */
  signed?: boolean;
  className?: string;
}

export function Amount({ value, currency, signed, className }: AmountProps) {
  if (value == null) return <span className="text-muted">—</span>;
  return (
    <span className={clsx("whitespace-nowrap tabular-nums", isZero(value) && "text-muted", className)}>
      {signed && !isZero(value) && !value.startsWith("-") && "+"}
      {formatDecimal(value, currency ?? "")}{" "}
      <span className="text-[max(0.6em,11px)] font-normal text-muted">{currency}</span>
    </span>
  );
}

/** One amount per currency: currencies are never added together. */
export function Amounts({ amounts }: { amounts: readonly { amount: string; currency: string }[] }) {
  if (amounts.length === 0) return <span className="text-muted">—</span>;
  return (
    <span className="inline-flex flex-wrap gap-x-3">
      {amounts.map(({ amount, currency }, index) => (
        <Amount key={index} value={amount} currency={currency} />
      ))}
    </span>
  );
}
