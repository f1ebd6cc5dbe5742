// Where a payment's money belongs is derived from its facts and the decisions about it, and the ledger is brought to that.
import { toMicros, type Micros } from "@/db/micros";
import type { Decision } from "@/db/schema/decisions";
import { checkCurrency, giveToInvoice, lockInvoicesOf, type PayableInvoices } from "@/lib/books/invoices/allocate";
import { readAllocations, type Allocation } from "@/lib/books/payments/allocations";
import { beforeTax, keptOf, type PaymentChange } from "@/lib/books/payments/change";
import { claimForTopUp, giveToWallet, lockWalletsOf, type PayableWallets } from "@/lib/books/wallets/allocate";
import { vetNamedWallet } from "@/lib/books/wallets/named";
import type { Transaction } from "@/lib/kernel/context";
import { groupBy } from "@/lib/kernel/grouping";
import { least, sumOf } from "@/lib/kernel/money/amount";
import type { Effects } from "@/lib/registers/effects/effects";

interface Targets {
  wallets: PayableWallets;
  invoices: PayableInvoices;
}

/** Amounts by the id of an invoice or a wallet. */
type Shares = Map<string, Micros>;

const targetOf = ({ invoiceId, walletId }: Pick<Allocation, "invoiceId" | "walletId">): string =>
  invoiceId ?? walletId ?? "";

export const isAllocation = ({ kind, reversedAt }: Decision): boolean =>
  (kind === "match" || kind === "credit") && reversedAt === null;

/** Those with an amount are served first, from the oldest. The newest without one takes all that is left. */
function divide(kept: Micros, oldestFirst: Decision[]): Map<Decision, Micros> {
  const ofTheRest = oldestFirst.filter(({ amount }) => amount === null).slice(-1);
  const given = new Map<Decision, Micros>();
  let left = kept;
  for (const decision of [...oldestFirst.filter(({ amount }) => amount !== null), ...ofTheRest]) {
    const share = least(decision.amount ?? left, left);
    given.set(decision, share);
    left -= share;
  }
  return given;
}

function canTake(decision: Decision, { after }: PaymentChange, { invoices }: Targets): boolean {
  const isCanceled = invoices.byId.get(targetOf(decision))?.status === "canceled";
  return isAllocation(decision) && decision.currency === after.currency && !isCanceled;
}

/** A bank transfer says what each part of it is for. The parts are served in their order, from what is undecided. */
function statedShares({ after }: PaymentChange, undecided: Micros, { invoices }: Targets) {
  let left = undecided;
  return (after.shares ?? []).flatMap(({ kind, id, amount }) => {
    if (invoices.byId.get(id)?.status === "canceled") return [];
    const share = least(toMicros(amount), left);
    left -= share;
    return { kind, id, share };
  });
}

/** Gives where the payment's money belongs, and says so on its row and its decisions. */
function deriveShares(
  change: PaymentChange,
  booked: Shares,
  decisions: Decision[],
  targets: Targets,
  effects: Effects,
) {
  const { after } = change;
  const kept = keptOf(after);
  const decided = divide(
    kept,
    decisions.filter((decision) => canTake(decision, change, targets)),
  );
  const undecided = kept - sumOf([...decided.values()]);
  // A top-up is credited by its key, whatever was decided before the key was known.
  const topUpWalletId = claimForTopUp(targets.wallets, change, booked, undecided, decisions);
  if (topUpWalletId) decided.clear();
  for (const [decision, share] of decided)
    if (decision.kind === "credit" && decision.amount === null) decided.set(decision, beforeTax(after, share));
  for (const decision of decisions.filter(isAllocation)) {
    const standing = decided.get(decision) ?? 0n;
    if (standing !== decision.standing) effects.decisions.push({ decision: Object.assign(decision, { standing }) });
  }

  const rest = topUpWalletId ? kept : undecided;
  const namedWalletId = vetNamedWallet(targets.wallets.namedBy(change), change, undecided, decisions, effects);
  const isAllDecided = decided.size > 0 && rest === 0n;
  const walletId = isAllDecided ? undefined : (topUpWalletId ?? namedWalletId);
  const invoice = isAllDecided || walletId || after.shares ? undefined : targets.invoices.namedBy(change);
  checkCurrency(targets.invoices, change, invoice, rest, effects);

  const shares: Shares = new Map();
  const add = (id: string, amount: Micros) => shares.set(id, (shares.get(id) ?? 0n) + amount);
  for (const [decision, share] of decided) add(targetOf(decision), share);
  if (walletId) add(walletId, beforeTax(after, rest));
  if (invoice?.currency === after.currency) add(invoice.id, rest);
  const stated = statedShares(change, rest, targets);
  for (const { id, share } of stated) add(id, share);
  const firstStated = (kind: string) => (isAllDecided ? undefined : stated.find((part) => part.kind === kind)?.id);

  const lastServed = [...decided.keys()].reverse();
  after.allocated = sumOf([...shares.values()]);
  after.walletId =
    walletId ?? firstStated("wallet") ?? lastServed.find(({ kind }) => kind === "credit")?.walletId ?? null;
  after.invoiceId =
    invoice?.id ?? firstStated("invoice") ?? lastServed.find(({ kind }) => kind === "match")?.invoiceId ?? null;
  return shares;
}

function postDifference(change: PaymentChange, booked: Shares, shares: Shares, targets: Targets, effects: Effects) {
  for (const id of new Set([...booked.keys(), ...shares.keys()])) {
    const amount = (shares.get(id) ?? 0n) - (booked.get(id) ?? 0n);
    if (amount === 0n) continue;
    const invoice = targets.invoices.byId.get(id);
    if (invoice) giveToInvoice(invoice, change, amount, effects);
    else giveToWallet(targets.wallets, id, change, amount);
  }
}

/** Gives the payments' money to their wallets and invoices, and takes back what no longer belongs there. */
export async function allocatePayments(
  tx: Transaction,
  changes: PaymentChange[],
  decisions: Decision[],
  effects: Effects,
): Promise<void> {
  const allocations = await readAllocations(
    tx,
    changes.flatMap(({ before }) => (before?.allocated ? before.id : [])),
  );
  const linked = [...allocations, ...decisions.filter(isAllocation), ...changes.flatMap(({ before }) => before ?? [])];
  const stated = changes.flatMap(({ after }) => after.shares ?? []);
  const idsOf = (field: "walletId" | "invoiceId") => [
    ...linked.flatMap((row) => row[field] ?? []),
    ...stated.flatMap(({ kind, id }) => (`${kind}Id` === field ? id : [])),
  ];
  const wallets = await lockWalletsOf(tx, changes, idsOf("walletId"), effects);
  const invoices = await lockInvoicesOf(tx, changes, idsOf("invoiceId"));
  const targets = { wallets, invoices };

  const allocationsOf = groupBy(allocations, ({ paymentId }) => paymentId);
  const decisionsOf = groupBy(decisions, ({ paymentId }) => paymentId);
  for (const change of changes) {
    const { id } = change.after;
    const booked: Shares = new Map(allocationsOf.get(id)?.map((row) => [targetOf(row), row.amount]));
    const shares = deriveShares(change, booked, decisionsOf.get(id) ?? [], targets, effects);
    postDifference(change, booked, shares, targets, effects);
  }
  await wallets.save();
  await invoices.save(effects);
}
