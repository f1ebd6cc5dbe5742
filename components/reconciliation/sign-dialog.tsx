"use client";

import { useQuery } from "@tanstack/react-query";
import { Signature } from "lucide-react";
import { useState } from "react";
import { api, client } from "@/components/api/client";
import { Amount } from "@/components/ui/amount";
import { Banner } from "@/components/ui/banner";
import { Button } from "@/components/ui/button";
import { TextArea } from "@/components/ui/form/fields";
import { FormDialog } from "@/components/ui/form/form-dialog";
import { humanize, plural } from "@/components/ui/format";
import { QueryBoundary } from "@/components/ui/query-boundary";

export function SignDialog({ id }: { id: string }) {
  const [open, setOpen] = useState(false);
  // Read when it opens and after a refusal, and never behind the signer's back.
  const quiet = { gcTime: 0, refetchOnWindowFocus: false, refetchOnReconnect: false };
  const standing = useQuery(api.reconciliations.standing.queryOptions({ input: { id }, enabled: open, ...quiet }));
  return (
    <FormDialog
      title="Sign off"
      description="The report is fixed with your name on it, with its gaps and their evidence, and never changes again."
      trigger={
        <Button variant="primary" icon={Signature}>
          Sign off
        </Button>
      }
      open={open}
      onOpenChange={setOpen}
      submitLabel="Sign off"
      success="Signed off"
      disabled={!standing.data || standing.isFetching}
      onSubmit={(form) =>
        client.reconciliations.sign({ id, reason: form.optional("reason"), digest: standing.data?.digest })
      }
    >
      <QueryBoundary query={standing}>
        {({ gaps, unbooked }) => (
          <>
            <div className="rounded-lg bg-canvas p-3">
              {gaps.length === 0 && "It found no gaps."}
              {gaps.map(({ resolution, count, amount, currency }) => (
                <p key={`${resolution} ${currency}`} className="flex justify-between gap-4">
                  {humanize(resolution ?? "open")}: {plural(count, "gap")} <Amount value={amount} currency={currency} />
                </p>
              ))}
            </div>
            {unbooked && (
              <Banner tone="warning">The fees and payouts that it lists are not booked. The report will say so.</Banner>
            )}
          </>
        )}
      </QueryBoundary>
      <TextArea name="reason" label="Note" hint="Optional. It is printed in the report." rows={2} />
    </FormDialog>
  );
}
