"use client";

import { useQuery } from "@tanstack/react-query";
import { parse, stringify } from "lossless-json";
import { PencilLine } from "lucide-react";
import { client, type Outputs } from "@/components/api/client";
import { ProposalDialog } from "@/components/approvals/proposal-dialog";
import { AdjustDialog, adjustmentsFor, DifferenceField } from "@/components/decisions/adjust-dialog";
import { CreditDialog } from "@/components/matching/credit-dialog";
import { MatchDialog } from "@/components/matching/match-dialog";
import { Button } from "@/components/ui/button";
import { TextArea } from "@/components/ui/form/fields";
import { QueryBoundary } from "@/components/ui/query-boundary";
import type { ExceptionKind } from "@/lib/registers/exceptions/kinds";
import { isCorrectable } from "./views";

function indented(text: string): string {
  try {
    return stringify(parse(text), null, 2) ?? text;
  } catch {
    return text;
  }
}

function BodyField({ id }: { id: string }) {
  const query = useQuery({
    queryKey: ["body to correct", id],
    queryFn: async () => (await client.notifications.body({ id })).text(),
    staleTime: "static",
  });
  return (
    <QueryBoundary query={query}>
      {(text) => (
        <TextArea
          name="body"
          label="Corrected body"
          rows={12}
          mono
          spellCheck={false}
          required
          autoFocus
          defaultValue={indented(text)}
        />
      )}
    </QueryBoundary>
  );
}

function CorrectDialog({ id, notificationId }: { id: string; notificationId: string }) {
  return (
    <ProposalDialog
      title="Correct the data"
      description="The correction is a record of its own, and is processed instead of the original body. The stored bytes never change."
      placement="wide"
      trigger={
        <Button icon={PencilLine} shortcut="e">
          Correct the data
        </Button>
      }
      submitLabel="Correct and replay"
      needsEvidence
      propose={(form, grounds) => client.exceptions.correct({ id, body: form.raw("body"), ...grounds })}
    >
      <BodyField id={notificationId} />
    </ProposalDialog>
  );
}

const CAN_BE_MATCHED: ExceptionKind[] = ["paid_late", "paid_twice", "wallet_not_credited"];
const CAN_BE_CREDITED: ExceptionKind[] = [
  "wallet_not_credited",
  "conflicting_wallets",
  "invoice_overpaid",
  "paid_twice",
];

/** The closures that move money, as far as they suit this exception. */
export function MendDialogs({ exception }: { exception: Outputs["exceptions"]["get"] }) {
  const { id, kind, notificationId, paymentId, invoiceId, difference } = exception;
  const about = { exceptionId: id, paymentId: paymentId ?? undefined };
  return (
    <>
      {isCorrectable(kind) && notificationId && <CorrectDialog id={id} notificationId={notificationId} />}
      {CAN_BE_CREDITED.includes(kind) && <CreditDialog {...about} />}
      {(kind.startsWith("invoice_") || CAN_BE_MATCHED.includes(kind)) && (
        <MatchDialog {...about} invoiceId={(kind === "invoice_short" && invoiceId) || undefined} />
      )}
      {difference &&
        adjustmentsFor(kind, difference.side).map((adjustment) => (
          <AdjustDialog
            key={adjustment}
            kind={adjustment}
            propose={(form, grounds) =>
              client.exceptions.adjust({ id, kind: adjustment, amount: form.text("amount"), ...grounds })
            }
          >
            <DifferenceField {...difference} />
          </AdjustDialog>
        ))}
    </>
  );
}
