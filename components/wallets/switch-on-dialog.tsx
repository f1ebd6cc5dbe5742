"use client";

import { client } from "@/components/api/client";
import { Button } from "@/components/ui/button";
import { ActionDialog } from "@/components/ui/form/form-dialog";
import { formatCount, plural } from "@/components/ui/format";
import type { Selection } from "@/components/ui/list/selection";
import type { Wallet } from "./status";

export function SwitchOnDialog({ selection: { ids, clear } }: { selection: Selection<Wallet> }) {
  return (
    <ActionDialog
      title={`Switch top-ups on for ${plural(ids.length, "wallet")}`}
      description="Each wallet that is at or below its floor is charged at once. First make sure that no other system still charges these customers."
      trigger={<Button>Switch top-ups on</Button>}
      submitLabel="Switch on"
      onSubmit={(form) => client.wallets.switchTopUpsOn({ ids, reason: form.text("reason") })}
      success={({ changed, withoutPaymentMethod }) =>
        `Switched on for ${plural(changed, "wallet")}.` +
        (withoutPaymentMethod > 0 ? ` Left off, with no payment method: ${formatCount(withoutPaymentMethod)}.` : "")
      }
      onSuccess={clear}
    />
  );
}
