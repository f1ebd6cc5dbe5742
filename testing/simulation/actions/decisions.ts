// Where people send a payment's money, what they give or give up, and how they take a decision back.
import { cents, decimal } from "../model/cents";
import type { Dice } from "../model/dice";
import { nameIn, type Truth } from "../model/truth";
import type { BookedPayment, Decision, Invoice, Outcome } from "../replies";
import type { World } from "../world";
import { chosen, GROUNDS, onPage, percent, percentOf, propose, track, type Person } from "./action";
import { adjustmentOf } from "./exceptions";

const anInvoice = (dice: Dice, { invoices }: Truth) => ({ invoice: dice.pick(invoices)?.name, percent: percent(dice) });
const aWallet = (dice: Dice, { wallets }: Truth) => ({ wallet: dice.pick(wallets)?.name, percent: percent(dice) });

async function paymentFor(world: World, taker: { id: string } | undefined, args: Person & { percent?: number }) {
  if (!taker) return undefined;
  const payments = await world.as[args.who].list<BookedPayment>("/payments", { source: world.slug, status: "paid" });
  const payment = chosen(
    payments.toSorted((a, b) => a.externalId.localeCompare(b.externalId)),
    args,
  );
  return payment && { payment, to: taker.id, amount: percentOf(payment.received, args.percent) };
}

const assignmentOf = (
  world: World,
  { payment, to, amount }: { payment: BookedPayment; to: string; amount?: string },
) => {
  const decision = {
    payment: nameIn(payment.externalId) ?? "",
    to,
    amount: amount === undefined ? undefined : cents(amount),
  };
  return (_effect: unknown, proposalId: string) =>
    world.accounts.decide({ kind: "assignment", proposalId, ...decision });
};

export const decisionActions = {
  match: onPage({
    usually: 1.2,
    args: anInvoice,
    open: (world, args) => paymentFor(world, world.invoice(args.invoice), args),
    act(world, page, args) {
      const terms = { paymentId: page.payment.id, amount: page.amount };
      return propose(world, args, `/invoices/${page.to}/match`, terms, assignmentOf(world, page));
    },
  }),

  creditWallet: onPage({
    usually: 0.6,
    args: aWallet,
    open: (world, args) => paymentFor(world, world.wallet(args.wallet), args),
    act(world, page, args) {
      const terms = { walletId: page.to, amount: page.amount };
      return propose(world, args, `/payments/${page.payment.id}/credit-wallet`, terms, assignmentOf(world, page));
    },
  }),

  grant: onPage({
    usually: 0.15,
    args: aWallet,
    open: async (world, args) => world.wallet(args.wallet),
    async act(world, wallet, args) {
      const amount = 2500;
      const credit = { amount: decimal(amount), idempotencyKey: "granted", ...GROUNDS };
      const path = `/wallets/${wallet.id}/credits`;
      const answer = await world.as[args.who].attempt<{ proposal: Outcome }>("POST", path, credit);
      if (answer?.proposal.proposalId)
        await track(world, args, answer.proposal.proposalId, () => {
          wallet.byHand += amount;
        });
    },
  }),

  reverse: onPage({
    usually: 1.2,
    args: (dice, { invoices, wallets }) => ({
      about: dice.chance(0.3) ? dice.pick([...invoices, ...wallets])?.name : undefined,
    }),
    async open(world, args) {
      const [invoice, wallet] = [world.invoice(args.about)?.id, world.wallet(args.about)?.id];
      const about: Record<string, string> = invoice ? { invoice } : wallet ? { wallet } : { source: world.slug };
      const decisions = await world.as[args.who].list<Decision>("/decisions", about);
      return chosen(
        decisions.filter(({ canReverse }) => canReverse),
        args,
      );
    },
    act: (world, { id, kind, amount, proposalId, exceptionId, walletId }, args) =>
      propose(world, args, `/decisions/${id}/reverse`, {}, () => {
        const { accounts } = world;
        const granted = kind === "grant" && accounts.wallets.find((wallet) => wallet.id === walletId);
        if (granted) granted.byHand -= cents(amount);
        else if (kind === "acceptance") accounts.accepted.delete(exceptionId ?? "");
        else accounts.reverse(proposalId, cents(amount));
      }),
  }),

  writeOff: onPage({
    usually: 0.4,
    args: anInvoice,
    async open(world, args) {
      const invoice = world.invoice(args.invoice);
      return invoice && world.as[args.who].call<Invoice>("GET", `/invoices/${invoice.id}`);
    },
    act(world, { id, outstanding }, args) {
      const amount = percentOf(outstanding, args.percent);
      return propose(world, args, `/invoices/${id}/write-off`, { amount }, adjustmentOf(world, [id]));
    },
  }),
};
