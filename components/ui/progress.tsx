import clsx from "clsx";
import { formatCount } from "./format";

/** A progress bar. Without `max`, it shows only that work is going on. */
export function Progress({ label, value, max }: { label: string; value?: number; max?: number | null }) {
  const known = value !== undefined && max != null && max > 0;
  return (
    <div className="flex flex-col gap-1.5">
      <div className="flex justify-between gap-4 text-xs text-muted">
        <span>{label}</span>
        <span className="tabular-nums">
          {value !== undefined && formatCount(value)}
          {known && ` of ${formatCount(max)}`}
        </span>
      </div>
      <div
        role="progressbar"
        aria-label={label}
        aria-valuenow={known ? value : undefined}
        aria-valuemax={known ? max : undefined}
        className="h-1.5 overflow-hidden rounded-full bg-line"
      >
        <div
          className={clsx("h-full rounded-full bg-primary transition-[width]", !known && "animate-pulse")}
          style={{ width: known ? `${(100 * value) / max}%` : "100%" }}
        />
      </div>
    </div>
  );
}
