// The model's own record of what it sent and of what people decided. It is written from replies alone.
import { sum } from "./cents";

export interface Assignment {
  kind: "assignment";
  /** The payment's name. */
  payment: string;
  /** The id of an invoice or a wallet. */
  to: string;
  amount?: number;
  /** Reversed or replaced. */
  ended?: true;
}

/** An adjustment or a write-off, which may shrink from `amount` and never exceed it. */
export interface Adjustment {
  kind: "adjustment";
  /** The ids of the exceptions or invoices whose differences it explains. */
  about: string[];
  amount: number;
}

export type Decision = (Assignment | Adjustment) & { proposalId: string };

export class Accounts {
  /** Events whose true notification was acknowledged. */
  readonly delivered = new Set<string>();
  /** Events of which no true notification will come. */
  readonly lost = new Set<string>();
  /** Payments of which some evidence said what was never so. */
  readonly misreported = new Set<string>();
  readonly invoices: { id: string; name: string; amount: number; currency: string; dueAt?: number; canceled?: true }[] =
    [];
  /** `byHand` is what was granted, less what was spent. */
  readonly wallets: { id: string; name: string; currency: string; byHand: number }[] = [];
  /** In the order of their approval. */
  readonly decisions: Decision[] = [];
  /** The amount at which each exception was closed with the books left as they were. */
  readonly accepted = new Map<string, number>();
  /** Exceptions that a person has ever closed. */
  readonly closedOnce = new Set<string>();
  /** Payouts that people recorded. */
  paidOut = 0;
  /** What must never change again, by the path at which it is read. */
  readonly signed = new Map<string, unknown>();

  private assignmentsOf(payment: string) {
    const standing = this.decisions.filter((decision) => decision.kind === "assignment");
    return standing.filter((decision) => decision.payment === payment && !decision.ended);
  }

  accept(exceptionId: string, amount: number): void {
    this.accepted.set(exceptionId, amount);
    this.closedOnce.add(exceptionId);
  }

  decide(decision: Decision): void {
    if (decision.kind === "assignment")
      for (const older of this.assignmentsOf(decision.payment))
        if (older.to === decision.to || (older.amount ?? decision.amount) === undefined) older.ended = true;
    this.decisions.push(decision);
  }

  /** One proposal may have made several adjustments, which are reversed one by one. */
  reverse(proposalId: string | null, amount: number): void {
    const decision = this.decisions.find((each) => each.proposalId === proposalId);
    if (decision?.kind === "adjustment") decision.amount -= amount;
    else if (decision) decision.ended = true;
  }

  /** The most that standing adjustments may explain of the differences of these exceptions or invoices. */
  adjustedAtMost(ids: string[]): number {
    const isAbout = ({ about }: Adjustment) => about.some((id) => ids.includes(id));
    return sum(this.decisions, (each) => (each.kind === "adjustment" && isAbout(each) ? each.amount : 0));
  }

  /** Shares out what a payment keeps, by the id of each invoice and wallet. `named` are those that it names itself. */
  share(payment: string, kept: number, currency: string, named: { invoice?: string; wallet?: string }) {
    const takers = [...this.wallets, ...this.invoices.filter(({ canceled }) => !canceled)].filter(
      (taker) => taker.currency === currency,
    );
    const assignments = this.assignmentsOf(payment).filter(({ to }) => takers.some(({ id }) => id === to));
    const shares = new Map<string, number>();
    let left = kept;
    const give = (to: string, most: number) => {
      const amount = Math.min(most, left);
      shares.set(to, (shares.get(to) ?? 0) + amount);
      left -= amount;
    };
    for (const { to, amount } of assignments) if (amount !== undefined) give(to, amount);
    const heir =
      assignments.find(({ amount }) => amount === undefined)?.to ??
      takers.find(({ name }) => name === named.wallet || name === named.invoice)?.id;
    if (heir) give(heir, left);
    return { shares, left };
  }
}
