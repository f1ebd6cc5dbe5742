// What a statement's row says of who paid and how. No money depends on it, so no cell here can stop a file.
import type { PaymentEntry } from "@/db/formats/official";
import type { Cells, Columns } from "@/lib/kernel/tables/cells";
import { storableId } from "@/lib/kernel/text";
import { boundedParticulars } from "./particulars";

const PAYER_FIELDS = ["email", "customerName", "customerId", "method", "brand", "last4", "failure"] as const;
export type PayerField = (typeof PAYER_FIELDS)[number];

/** As Stripe's exports and its reports name the column of a metadata key. */
const METADATA_HEADER = /^(?:(.+) \(metadata\)|payment_metadata\[(.+)\])$/;

/** Gives a reader of the current row's payer, which costs nothing in a file that has no such column. */
export function payerReader(table: Columns<PayerField>, cells: Pick<Cells<PayerField>, "row" | "has" | "text">) {
  const keys = table.headers.flatMap((header, index) => {
    const [, key = "", reported = key] = METADATA_HEADER.exec(header) ?? [];
    return reported ? { key: reported, index } : [];
  });
  const hasAny = keys.length > 0 || PAYER_FIELDS.some((field) => cells.has(field));
  return (hasFailed: boolean): PaymentEntry["payer"] => {
    if (!hasAny) return undefined;
    const [brand, digits] = [cells.text("brand"), cells.text("last4")];
    // A spreadsheet drops the zeros in front.
    const last4 = digits && digits.padStart(4, "0");
    const payer = {
      email: storableId(cells.text("email").toLowerCase()) || undefined,
      ...boundedParticulars({
        customerName: cells.text("customerName"),
        customerId: cells.text("customerId"),
        metadata: Object.fromEntries(keys.map(({ key, index }) => [key, String(cells.row.cells[index] ?? "")])),
        method: { type: cells.text("method") || (brand || last4 ? "card" : ""), brand, last4 },
        failure: hasFailed ? { message: cells.text("failure") } : undefined,
      }),
    };
    return Object.values(payer).some(Boolean) ? payer : undefined;
  };
}

export const withoutPayer = (entries: PaymentEntry[]): PaymentEntry[] =>
  entries.map((entry) => (entry.payer ? { ...entry, payer: undefined } : entry));
