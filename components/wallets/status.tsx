import type { Outputs } from "@/components/api/client";
import { StatusBadge } from "@/components/ui/badge";
import type { Tone } from "@/components/ui/tone";

export type Wallet = Outputs["wallets"]["get"];
export type Entry = Outputs["wallets"]["entries"]["data"][number];
export type TopUp = Outputs["topUps"]["list"]["data"][number];

export const WALLET_STATES: Record<Wallet["state"], { label: string; tone: Tone }> = {
  suspended: { label: "Suspended", tone: "danger" },
  grace: { label: "In grace", tone: "warning" },
  overdrawn: { label: "Overdrawn", tone: "danger" },
  paused: { label: "Paused", tone: "warning" },
  topping_up: { label: "Topping up", tone: "info" },
  low: { label: "Low", tone: "warning" },
  ok: { label: "Funded", tone: "success" },
};

export const WalletBadge = ({ state }: Pick<Wallet, "state">) => (
  <StatusBadge status={state} {...WALLET_STATES[state]} />
);

export function TopUpBadge({ status, declineCode }: Pick<TopUp, "status" | "declineCode">) {
  if (declineCode === "not_sent" || declineCode === "given_up") return <StatusBadge status={declineCode} />;
  return <StatusBadge status={status} label={status === "verified" ? "Verify OK" : undefined} />;
}

export const topUpPath = (walletId: string, key: string) => `/wallets/${walletId}?topUp=${key}`;
