import type { ReactNode } from "react";

/** Labels and values. A value of `undefined` or `false` leaves its row out; `null` shows a dash. */
export function Facts({ facts }: { facts: Record<string, ReactNode> }) {
  return (
    <dl className="grid grid-cols-[fit-content(45%)_minmax(0,1fr)] gap-x-5 gap-y-2">
      {Object.entries(facts)
        .filter(([, value]) => value !== undefined && value !== false)
        .map(([label, value]) => (
          <div key={label} className="col-span-2 grid grid-cols-subgrid">
            <dt className="min-w-20 text-muted">{label}</dt>
            <dd className="wrap-anywhere">{value ?? <span className="text-muted">—</span>}</dd>
          </div>
        ))}
    </dl>
  );
}
