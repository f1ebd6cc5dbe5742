// What can happen at each provider, and how often it is the one that is played.
import type { Dice } from "./dice";
import type { LayoutName } from "./truth";

export interface Traits {
  share: number;
  /** Otherwise its statements are plain or mapped ones. */
  layouts?: [LayoutName, ...LayoutName[]];
  hasDisputes: boolean;
  namesWallets: boolean;
  notifiesFees: boolean;
  /** A payment that is not paid ends as failed, and not in another way. */
  paymentsFail: boolean;
  /** Its records tell a refund that failed from other money that comes in. */
  refundsFail: boolean;
  /** A payment has one notification, under its own id: none as it begins, and no spoilt one beside the true one. */
  notifiesOnce?: true;
  /** A notification is known by its record and status, so a spoilt one is an untrue one under the true one's id. */
  hasNoIds?: true;
  /** Its pulls list all payouts although its statements do not. */
  pullsPayouts?: true;
}

const ALL = { hasDisputes: true, namesWallets: true, notifiesFees: true, paymentsFail: true, refundsFail: true };
const PLAIN = { ...ALL, hasDisputes: false, namesWallets: false };

const TABLE = {
  mapped: { ...ALL, share: 6 },
  mollie: { ...ALL, share: 2, layouts: ["typed"], notifiesFees: false },
  paypal: { ...ALL, share: 2, layouts: ["paypal activity"], namesWallets: false, refundsFail: false },
  paymentic: { ...PLAIN, share: 2 },
  payu: { ...PLAIN, share: 2, layouts: ["typed"], notifiesFees: false, paymentsFail: false, hasNoIds: true },
  przelewy24: {
    ...PLAIN,
    share: 2,
    layouts: ["plain"],
    notifiesFees: false,
    paymentsFail: false,
    notifiesOnce: true,
    pullsPayouts: true,
  },
  stripe: { ...ALL, share: 8, layouts: ["stripe balance", "stripe payments"], notifiesFees: false },
} satisfies Record<string, Traits>;

export type ProviderName = keyof typeof TABLE;
export const TRAITS: Record<ProviderName, Traits> = TABLE;

export function pickProvider(dice: Dice): ProviderName {
  const names = Object.keys(TRAITS) as ProviderName[];
  return dice.pick(names.flatMap((name) => Array<ProviderName>(TRAITS[name].share).fill(name))) ?? "mapped";
}
