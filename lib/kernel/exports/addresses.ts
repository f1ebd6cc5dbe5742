// Where each export is. The dashboard and the command line import this too, so it needs nothing of the server's.

/** Exports that have a route and a layout of their own. */
export const OWN_ROUTES = new Map([
  ["audit", "/audit/export"],
  ["gaps", "/gaps/export"],
  ["wallets-entries", "/wallets/{id}/entries/export"],
  ["journal-file", "/months/{month}/journal-file"],
  ["pack", "/months/{month}/pack"],
]);

/** The list operation `topUps.list` is exported as `top-ups`, and `ledger.trialBalance` as `ledger-trial-balance`. */
export const exportName = (operation: readonly string[]): string =>
  operation
    .filter((step) => step !== "list")
    .join("-")
    .replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`);

export function exportAddress(name: string, filters: object): string {
  const query = new URLSearchParams();
  for (const [field, value] of Object.entries(filters))
    if (value !== undefined) query.set(field, value instanceof Date ? value.toISOString() : String(value));
  const path = (OWN_ROUTES.get(name) ?? `/exports/${encodeURIComponent(name)}`).replace(
    /\{(\w+)\}/,
    (_, field: string) => {
      const value = query.get(field) ?? "missing";
      query.delete(field);
      return encodeURIComponent(value);
    },
  );
  return `/api/v1${path}${query.size > 0 ? `?${query.toString()}` : ""}`;
}
