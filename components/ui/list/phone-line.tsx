import { Time } from "../time";

/** A second line in a row's first cell, for a table so narrow that these columns are left out. */
export function PhoneLine({ about, at }: { about?: string | null; at: Date }) {
  return (
    <span className="block truncate text-xs leading-4 font-normal text-muted @lg:hidden">
      <Time value={at} />
      {about && ` · ${about}`}
    </span>
  );
}
