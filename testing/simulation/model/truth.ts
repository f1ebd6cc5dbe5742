// What really happened at one provider, and what the merchant really billed.
import { TICKS } from "./calendar";
import { sum } from "./cents";
import type { Dice } from "./dice";
import { pickProvider, TRAITS, type ProviderName } from "./traits";

export const CURRENCY = "PLN";
export const OTHER_CURRENCY = "EUR";

/** Mishaps favour this payment, since it takes several at once to reach the rarer states. */
export const TROUBLED = "p1";

/** A refund or a dispute. */
export interface Part {
  kind: "refund" | "dispute";
  name: string;
  tick: number;
  amount: number;
  /** When the refund failed after all, or the dispute was won. */
  undoneAt?: number;
}

export interface Payment {
  name: string;
  /** When it was paid or failed. It was begun a tick before. */
  tick: number;
  outcome: "paid" | "failed" | "test";
  amount: number;
  fee: number;
  /** Otherwise only official records state it. */
  notifiesFee: boolean;
  invoice?: string;
  wallet?: string;
  parts: Part[];
}

export interface Movement {
  kind: "payout" | "fee";
  name: string;
  tick: number;
  amount: number;
  /** When the payout failed, and its money came back. */
  undoneAt?: number;
}

export type LayoutName = "plain" | "typed" | "stripe payments" | "stripe balance" | "paypal activity";

export interface Truth {
  provider: ProviderName;
  /** Those of its statements. The last statement has the first. */
  layouts: [LayoutName, ...LayoutName[]];
  /** What leaves the balance beside payments' own money. Official records tell of it, and Stripe announces payouts. */
  movements: Movement[];
  payments: Payment[];
  invoices: { name: string; amount: number; currency: string; dueAt?: number }[];
  wallets: { name: string; currency: string }[];
}

/** The name of a payment or movement in a provider's id for it, which may be decorated. */
export const nameIn = (externalId: string | null): string | undefined =>
  /(?:^|_)([pm]\d)/.exec(externalId?.replace(/^700/, "p") ?? "")?.[1];

/** What a provider notifies. A payment is `restated` with its running total of refunds. */
export interface Event {
  name: string;
  type: "begun" | "ended" | "moved" | "undone" | "restated";
  tick: number;
  payment: Payment;
  part?: Part;
}

export const eventsOf = ({ provider, payments }: Truth): Event[] =>
  payments.flatMap((payment) => {
    const event = (type: Event["type"], tick: number, part?: Part): Event => {
      return { name: `${(part ?? payment).name}-${type}`, type, tick, payment, part };
    };
    const refunds = provider === "stripe" ? payment.parts.filter(({ kind }) => kind === "refund") : [];
    const changes = new Set(refunds.flatMap(({ tick, undoneAt = tick }) => [tick, undoneAt]));
    return [
      ...[...changes].map((tick) => ({ ...event("restated", tick), name: `${payment.name}-restated-${tick}` })),
      ...(TRAITS[provider].notifiesOnce ? [] : [event("begun", payment.tick - 1)]),
      event("ended", payment.tick),
      ...payment.parts.map((part) => event("moved", part.tick, part)),
      ...payment.parts.flatMap((part) => (part.undoneAt === undefined ? [] : event("undone", part.undoneAt, part))),
    ];
  });

export const hasMoved = ({ tick, undoneAt = Infinity }: Part, now: number): boolean => tick <= now && now < undoneAt;

/** A payment's live money as it stood at a tick. */
export function figuresOf(payment: Payment, now = TICKS.last) {
  const isPaid = payment.outcome === "paid" && payment.tick <= now;
  const moved = (kind: Part["kind"]) =>
    sum(payment.parts, (part) => (part.kind === kind && hasMoved(part, now) ? part.amount : 0));
  return {
    received: isPaid ? payment.amount : 0,
    fee: isPaid ? payment.fee : 0,
    refunded: moved("refund"),
    disputed: moved("dispute"),
  };
}

function inventParts(dice: Dice, provider: Truth["provider"], { name, tick, amount }: Payment): Part[] {
  let left = amount;
  const parts = dice.several(0, dice.chance(0.6) ? 2 : 0, (number): Part => {
    const kind = TRAITS[provider].hasDisputes && dice.chance(0.25) ? "dispute" : "refund";
    const taken = dice.chance(0.25) ? left : Math.min(left, dice.between(1, 8) * 500);
    const at = dice.between(tick + 1, TICKS.lastEvent - 1);
    const isUndone = dice.chance(kind === "dispute" ? 0.5 : TRAITS[provider].refundsFail ? 0.1 : 0);
    left -= taken;
    const undoneAt = isUndone ? dice.between(at + 1, TICKS.lastEvent) : undefined;
    return { kind, name: `${name}${kind[0]}${number}`, tick: at, amount: taken, undoneAt };
  });
  return parts.filter((part) => part.amount > 0);
}

function inventLayouts(dice: Dice, provider: Truth["provider"]): Truth["layouts"] {
  const { layouts } = TRAITS[provider];
  if (layouts) return layouts;
  return dice.chance(0.5) ? ["plain"] : dice.chance(0.7) ? ["typed"] : ["typed", "plain"];
}

export function inventTruth(dice: Dice): Truth {
  const provider = pickProvider(dice);
  const traits = TRAITS[provider];
  const layouts = inventLayouts(dice, provider);
  const movements = dice.several(0, layouts[0] === "plain" ? 0 : 2, (number): Movement => {
    const kind = dice.chance(0.6) ? "payout" : "fee";
    const [tick, size] = [dice.between(1, TICKS.lastEvent), dice.between(1, 9)];
    const fails = kind === "payout" && size % 3 === 0 && tick < TICKS.lastEvent;
    return { kind, name: `m${number}`, tick, amount: size * 700, undoneAt: fails ? tick + 1 : undefined };
  });
  const currency = () => (dice.chance(0.08) ? OTHER_CURRENCY : CURRENCY);
  const invoices = dice.several(1, 2, (number) => ({
    name: `i${number}`,
    amount: dice.between(4, 12) * 1000,
    currency: currency(),
    dueAt: dice.chance(0.7) ? dice.between(0, TICKS.lastEvidence) : undefined,
  }));
  const wallets = dice.several(0, 2, (number) => ({ name: `w${number}`, currency: currency() }));

  const payments = dice.several(2, 4, (number) => {
    const wallet = traits.namesWallets && dice.chance(0.3) ? dice.pick(wallets) : undefined;
    const invoice = !wallet && dice.chance(0.7) ? dice.pick(invoices) : undefined;
    const payment: Payment = {
      name: `p${number}`,
      tick: dice.between(1, dice.chance(0.7) ? 6 : TICKS.lastEvent - 2),
      outcome: dice.chance(traits.paymentsFail ? 0.85 : 1)
        ? "paid"
        : provider === "mapped" && dice.chance(0.5)
          ? "test"
          : "failed",
      // Round amounts make coincidences, such as two equal refunds or an invoice that two payments just settle.
      amount: invoice && dice.chance(0.4) ? invoice.amount : dice.between(2, 16) * 1000 + (dice.chance(0.3) ? 37 : 0),
      fee: dice.chance(0.5) ? dice.between(20, 300) : 0,
      notifiesFee: traits.notifiesFees && dice.chance(0.6),
      invoice: invoice?.name,
      wallet: wallet?.name,
      parts: [],
    };
    return { ...payment, parts: payment.outcome === "paid" ? inventParts(dice, provider, payment) : [] };
  });
  return { provider, layouts, movements, payments, invoices, wallets };
}
