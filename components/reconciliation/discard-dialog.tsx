"use client";

import { Trash2 } from "lucide-react";
import { client } from "@/components/api/client";
import { Button } from "@/components/ui/button";
import { ActionDialog } from "@/components/ui/form/form-dialog";

export function DiscardDialog({ id, isWaiting }: { id: string; isWaiting: boolean }) {
  return (
    <ActionDialog
      title="Discard this reconciliation"
      description={
        isWaiting
          ? "It raises nothing, and checks none of its days."
          : "Its gaps are closed, their adjustments taken back and its waiting proposals withdrawn. Records that were applied stay booked; a payout or fee that only this file listed becomes a gap."
      }
      trigger={<Button icon={Trash2}>Discard</Button>}
      submitLabel="Discard"
      onSubmit={(form) => client.reconciliations.discard({ id, reason: form.text("reason") })}
    />
  );
}
