// The lines of a roll-forward that hold more than one kind of transfer. The dashboard imports this too.
import type { TransferKind } from "@/db/schema/ledger";

interface MovementGroup {
  title: string;
  kinds: TransferKind[];
  /** If absent, reversals are netted against the rest. */
  reversal?: boolean;
}

const GROUPS = {
  wallet_funding: { title: "Top-ups and payments", kinds: ["top_up", "wallet_allocation"], reversal: false },
  wallet_refunds: { title: "Taken back from wallets", kinds: ["top_up", "wallet_allocation"], reversal: true },
  wallet_credits: { title: "Credits", kinds: ["granted_credit", "opening_balance"] },
  other: {
    title: "Adjustments and other",
    kinds: [
      "adjustment",
      "write_off",
      "opening_balance",
      "funding",
      "reserve",
      "financing",
      "platform_transfer",
      "platform_earning",
    ],
  },
} satisfies Record<string, MovementGroup>;

export type GroupName = keyof typeof GROUPS;
export const MOVEMENT_GROUPS: Record<GroupName, MovementGroup> = GROUPS;
export const GROUP_NAMES = Object.keys(GROUPS) as GroupName[];
