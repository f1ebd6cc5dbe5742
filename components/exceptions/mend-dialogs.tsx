"use client";

import { useQuery } from "@tanstack/react-query";
import { parse, stringify } from "lossless-json";
import { Eraser, PencilLine, Scale } from "lucide-react";
import { client } from "@/components/api/client";
import { ProposalDialog } from "@/components/approvals/proposal-dialog";
import { MatchDialog } from "@/components/invoices/match-dialog";
import { Button } from "@/components/ui/button";
import { FieldRow, SelectField, TextArea, TextField } from "@/components/ui/form/fields";
import { QueryBoundary } from "@/components/ui/query-boundary";
import { ADJUSTABLE_ACCOUNTS, usualAccount } from "@/lib/exceptions/adjustable";
import { EXCEPTION_KINDS } from "@/lib/exceptions/kinds";
import type { Exception } from "./columns";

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
      description="The correction is a record of its own, and is processed in the body's place. The stored bytes never change."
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

const SIDES = ["credit", "debit"] as const;
const MODES = ["live", "test"] as const;

function AdjustDialog({ exception, kind }: { exception: Exception; kind: "adjustment" | "write_off" }) {
  const { id, source, invoiceId } = exception;
  const isWriteOff = kind === "write_off";
  const needsMode = exception.mode === null;
  const accounts = ADJUSTABLE_ACCOUNTS.filter(
    (account) => (account !== "provider_balance" || source) && (account !== "invoices_settled" || invoiceId),
  );
  return (
    <ProposalDialog
      title={isWriteOff ? "Write off" : "Post an adjustment"}
      description={
        isWriteOff ? "Gives up money that will not come." : "Posts a transfer between the account and Adjustments."
      }
      trigger={
        isWriteOff ? (
          <Button icon={Eraser} shortcut="w">
            Write off
          </Button>
        ) : (
          <Button icon={Scale} shortcut="d">
            Adjust
          </Button>
        )
      }
      submitLabel={isWriteOff ? "Write off" : "Post"}
      needsEvidence
      propose={(form, grounds) =>
        client.exceptions.adjust({
          ...{ id, kind, ...grounds },
          amount: form.text("amount"),
          currency: form.text("currency"),
          account: form.choice("account", accounts),
          side: isWriteOff ? "credit" : form.choice("side", SIDES),
          mode: needsMode ? form.choice("mode", MODES) : undefined,
        })
      }
    >
      <FieldRow>
        <TextField name="amount" label="Amount" inputMode="decimal" required defaultValue={exception.amount ?? ""} />
        <TextField name="currency" label="Currency" maxLength={3} required defaultValue={exception.currency ?? ""} />
      </FieldRow>
      <FieldRow>
        <SelectField name="account" label="Account" options={accounts} defaultValue={usualAccount(exception)} />
        {!isWriteOff && (
          <SelectField
            name="side"
            label="Side"
            options={SIDES}
            defaultValue={exception.kind === "invoice_overpaid" ? "debit" : "credit"}
          />
        )}
        {needsMode && <SelectField name="mode" label="Mode" options={MODES} />}
      </FieldRow>
    </ProposalDialog>
  );
}

/** The closures that move money, as far as they suit this exception. */
export function MendDialogs({ exception }: { exception: Exception }) {
  const { id, kind, notificationId, paymentId, invoiceId } = exception;
  const correctable = kind === "invalid_data" || kind === "conflicting_repeat";
  return (
    <>
      {correctable && notificationId && <CorrectDialog id={id} notificationId={notificationId} />}
      {(invoiceId ?? (kind === "paid_late" && paymentId)) && (
        <MatchDialog
          exceptionId={id}
          paymentId={paymentId ?? undefined}
          invoiceId={(kind === "invoice_short" && invoiceId) || undefined}
        />
      )}
      {EXCEPTION_KINDS[kind].aboutMoney && (
        <>
          {kind !== "invoice_short" && <AdjustDialog exception={exception} kind="adjustment" />}
          {kind !== "invoice_overpaid" && <AdjustDialog exception={exception} kind="write_off" />}
        </>
      )}
    </>
  );
}
