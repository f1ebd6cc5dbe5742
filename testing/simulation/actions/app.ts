// What the merchant's app does: it makes invoices and wallets, before or after their payments, and spends.
import { TICKS, timeOf } from "../model/calendar";
import { decimal } from "../model/cents";
import type { Dice } from "../model/dice";
import { action, GROUNDS } from "./action";

const sooner = (dice: Dice) => (dice.chance(0.6) ? 0 : dice.between(1, TICKS.last - 2));
const anyTick = (dice: Dice) => dice.between(1, TICKS.last);

export const appActions = {
  /** A second step repeats the call, or takes the reference of a canceled invoice. */
  makeInvoice: action(
    (dice, { invoices }) =>
      invoices.flatMap(({ name }) =>
        [sooner(dice), ...(dice.chance(0.2) ? [anyTick(dice)] : [])].map((tick) => ({ tick, name })),
      ),
    async (world, { name }) => {
      const terms = world.truth.invoices.find((invoice) => invoice.name === name);
      if (!terms) return false;
      const made = await world.as.admin.attempt<{ id: string }>("POST", "/invoices", {
        reference: world.reference(name),
        amount: decimal(terms.amount),
        currency: terms.currency,
        mode: "live",
        dueAt: terms.dueAt === undefined ? undefined : timeOf(terms.dueAt),
      });
      return made && made.id !== world.invoice(name)?.id && world.accounts.invoices.push({ ...terms, id: made.id });
    },
  ),

  moveDueDate: action(
    (dice, { invoices }) =>
      invoices
        .filter(() => dice.chance(0.2))
        .map(({ name }) => ({ tick: anyTick(dice), name, dueAt: dice.between(0, 50) })),
    async (world, { name, dueAt }) => {
      const invoice = world.invoice(name);
      const moved =
        invoice && (await world.as.admin.attempt("PATCH", `/invoices/${invoice.id}`, { dueAt: timeOf(dueAt) }));
      if (moved) invoice.dueAt = dueAt;
      return moved;
    },
  ),

  cancelInvoice: action(
    (dice, { invoices }) => invoices.filter(() => dice.chance(0.2)).map(({ name }) => ({ tick: anyTick(dice), name })),
    async (world, { name }) => {
      const invoice = world.invoice(name);
      const { reason } = GROUNDS;
      const canceled = invoice && (await world.as.admin.attempt("POST", `/invoices/${invoice.id}/cancel`, { reason }));
      if (canceled) invoice.canceled = true;
      return canceled;
    },
  ),

  makeWallet: action(
    (dice, { wallets }) => wallets.filter(() => dice.chance(0.9)).map(({ name }) => ({ tick: sooner(dice), name })),
    async (world, { name }) => {
      const terms = world.truth.wallets.find((wallet) => wallet.name === name);
      if (!terms) return false;
      const wallet = { reference: world.reference(name), currency: terms.currency, mode: "live" };
      const { id } = await world.as.admin.call<{ id: string }>("POST", "/wallets", wallet);
      return world.accounts.wallets.push({ ...terms, id, byHand: 0 });
    },
  ),

  spend: action(
    (dice, { wallets }) =>
      wallets.map(({ name }) => ({ tick: anyTick(dice), name, amount: dice.between(1, 6) * 1000 })),
    async (world, { name, amount }) => {
      const wallet = world.wallet(name);
      const debit = { amount: decimal(amount), idempotencyKey: `spent-${world.tick}` };
      const spent = wallet && (await world.as.admin.attempt("POST", `/wallets/${wallet.id}/debits`, debit));
      if (spent) wallet.byHand -= amount;
      return spent;
    },
  ),
};
