"use client";

import { useQuery } from "@tanstack/react-query";
import { api, type Outputs } from "@/components/api/client";
import { StatusBadge } from "@/components/ui/badge";
import type { Tone } from "@/components/ui/tone";

export type Line = Outputs["bankLines"]["list"]["data"][number];
export type Share = Line["shares"][number];
export type Account = Outputs["bankAccounts"]["update"];

export const STATES: Record<Line["state"], { label: string; tone: Tone }> = {
  unmatched: { label: "Unmatched", tone: "warning" },
  payment: { label: "Payment", tone: "success" },
  payout: { label: "Payout", tone: "success" },
  return: { label: "Return", tone: "success" },
  aside: { label: "Set aside", tone: "neutral" },
  new: { label: "Matching", tone: "info" },
  discarded: { label: "Discarded", tone: "neutral" },
};

export function LineBadge({ state, held, proposalId }: Line) {
  if (proposalId ?? held) return <StatusBadge status="pending" label="To approve" />;
  return <StatusBadge status={state} {...STATES[state]} />;
}

const PAGES: Record<Share["kind"], string> = {
  invoice: "/invoices",
  wallet: "/wallets",
  payout: "/bank/payouts",
  transfer: "/bank/lines",
};

export const pageOf = ({ kind, id }: Share): string => `${PAGES[kind]}/${id}`;

export const spellShare = ({ kind, label }: Pick<Share, "kind" | "label">): string =>
  `${kind.charAt(0).toUpperCase()}${kind.slice(1)} ${label}`;

export const accountName = ({ name, number, currency }: Account): string => `${name ?? number} (${currency})`;

export const useAccounts = () => useQuery(api.bankAccounts.list.queryOptions());

export function useAccountOptions() {
  return useAccounts().data?.data.map((account) => ({ value: account.id, label: accountName(account) })) ?? [];
}

/** The toast after an action that may have become a proposal. */
export const toastFor =
  (done: string) =>
  ({ status }: { status: string }): string =>
    status === "pending" ? "Sent for approval" : status === "unreviewed" ? `${done}, and marked as unreviewed` : done;
