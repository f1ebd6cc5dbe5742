"use client";

import { Eraser, Scale } from "lucide-react";
import type { ComponentProps } from "react";
import { ProposalDialog } from "@/components/approvals/proposal-dialog";
import { Button } from "@/components/ui/button";
import { AmountField } from "@/components/ui/form/amount-field";
import { formatAmount } from "@/components/ui/format";
import { ACCOUNT_OF_DIFFERENCE } from "@/lib/finance/mending/adjustable";
import type { ExceptionKind } from "@/lib/registers/exceptions/kinds";

type AdjustmentKind = "adjustment" | "write_off";

/** Only missing money can be written off. `side` is unknown for a group. */
export function adjustmentsFor(kind: ExceptionKind, side?: "debit" | "credit"): AdjustmentKind[] {
  if (!ACCOUNT_OF_DIFFERENCE[kind]) return [];
  if (kind === "invoice_short") return ["write_off"];
  return side === "debit" || kind === "invoice_overpaid" ? ["adjustment"] : ["adjustment", "write_off"];
}

type AdjustProps = { kind: AdjustmentKind } & Pick<
  ComponentProps<typeof ProposalDialog>,
  "propose" | "onSuccess" | "unlessWaiting" | "children"
>;

export function AdjustDialog({ kind, ...dialog }: AdjustProps) {
  const isWriteOff = kind === "write_off";
  return (
    <ProposalDialog
      {...dialog}
      title={isWriteOff ? "Write off" : "Post an adjustment"}
      description={
        isWriteOff
          ? "Gives up money that will not come. If it comes after all, the write-off is taken back."
          : "Explains the difference by an entry in the Adjustments account. If later evidence ends the difference, it is taken back."
      }
      trigger={
        <Button icon={isWriteOff ? Eraser : Scale} shortcut={isWriteOff ? "w" : "d"}>
          {isWriteOff ? "Write off" : "Adjust"}
        </Button>
      }
      submitLabel={isWriteOff ? "Write off" : "Post"}
      needsEvidence
    />
  );
}

export function DifferenceField({ amount, currency }: { amount: string; currency: string }) {
  return (
    <AmountField
      name="amount"
      label={`Amount in ${currency}`}
      hint={`At most ${formatAmount(amount, currency)}. A part leaves the rest open.`}
      required
      defaultValue={amount}
    />
  );
}
