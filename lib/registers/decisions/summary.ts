import type { Decision } from "@/db/schema/decisions";
import { EXCEPTION_KINDS, type ExceptionKind } from "@/lib/registers/exceptions/kinds";

type Names = Partial<Record<"amount" | "payment" | "invoice" | "wallet", string | null>>;
type Summarized = Pick<Decision, "kind"> & Partial<Pick<Decision, "account" | "side" | "exceptionKind">>;

function adjustmentSummary({ kind, account, side }: Summarized, { amount, payment, invoice }: Names): string {
  if (account === "invoices_settled" && invoice) {
    if (side === "debit") return `Keep ${amount} that was overpaid on invoice ${invoice}`;
    return kind === "write_off"
      ? `Write off ${amount} of invoice ${invoice}`
      : `Settle ${amount} of invoice ${invoice} by an adjustment`;
  }
  const name = account?.replace("_", " ");
  const about = payment ? ` for ${payment}` : "";
  if (kind === "write_off") return `Write off ${amount} from the ${name}${about}`;
  if (account !== "provider_balance") return `Adjust ${name} by a ${side} of ${amount}${about}`;
  return `${side === "debit" ? "Raise" : "Lower"} the provider balance by ${amount}${about}`;
}

/** One line, in the imperative. A decision reads the same while it is proposed and once it stands. */
export function summaryOf(decision: Summarized, names: Names): string {
  const { amount, payment, invoice, wallet } = names;
  const share = amount ? `${amount} of payment ${payment}` : `payment ${payment}`;
  switch (decision.kind) {
    case "match":
      return `Match ${share} to invoice ${invoice}`;
    case "credit":
      return `Credit ${share} to wallet ${wallet}`;
    case "grant":
      return `Credit ${amount} to wallet ${wallet}`;
    case "line_match":
      return `Match a bank line of ${amount}${invoice ? ` to invoice ${invoice}` : ""}${wallet ? ` to wallet ${wallet}` : ""}`;
    case "set_aside":
      return `Set a bank line of ${amount} aside`;
    case "acceptance":
      return `Leave the books as they are over ${amount}: ${EXCEPTION_KINDS[decision.exceptionKind as ExceptionKind].title}`;
    case "adjustment":
    case "write_off":
      return adjustmentSummary(decision, names);
  }
}
