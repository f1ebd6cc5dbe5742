"use client";

import { useQuery } from "@tanstack/react-query";
import { parse, stringify } from "lossless-json";
import { Eraser, PencilLine, Scale } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import { client, type Inputs } from "@/components/api/client";
import { ProposalDialog } from "@/components/approvals/proposal-dialog";
import { MatchDialog } from "@/components/matching/match-dialog";
import { Button } from "@/components/ui/button";
import { FieldRow, SelectField, TextArea, TextField } from "@/components/ui/form/fields";
import type { FormValues } from "@/components/ui/form/values";
import { QueryBoundary } from "@/components/ui/query-boundary";
import { ADJUSTABLE_ACCOUNTS, usualAccount } from "@/lib/finance/mending/adjustable";
import { EXCEPTION_KINDS, type ExceptionKind } from "@/lib/registers/exceptions/kinds";
import type { ProposalOutcome } from "@/lib/registers/proposals/propose";
import type { Exception } from "./columns";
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

type AdjustmentKind = "adjustment" | "write_off";
type Grounds = Parameters<ComponentProps<typeof ProposalDialog>["propose"]>[1];
type Terms = Pick<Inputs["exceptions"]["adjust"], "kind" | "account" | "side" | "mode"> & Grounds;

export const adjustmentsFor = (kind: ExceptionKind): AdjustmentKind[] =>
  (["adjustment", "write_off"] as const).filter(
    (each) =>
      EXCEPTION_KINDS[kind].aboutMoney && kind !== (each === "adjustment" ? "invoice_short" : "invoice_overpaid"),
  );

interface AdjustProps {
  /** An exception, or a group of them. */
  about: Pick<Exception, "kind" | "source" | "mode">;
  kind: AdjustmentKind;
  propose: (form: FormValues, terms: Terms) => Promise<ProposalOutcome>;
  onSuccess?: () => void;
  /** The part of the form that states or asks for the amount. */
  children: ReactNode;
}

export function AdjustDialog({ about, kind, propose, onSuccess, children }: AdjustProps) {
  const isWriteOff = kind === "write_off";
  const needsMode = about.mode === null;
  const accounts = ADJUSTABLE_ACCOUNTS.filter(
    (account) =>
      (account !== "provider_balance" || about.source) &&
      (account !== "invoices_settled" || about.kind.startsWith("invoice_")),
  );
  return (
    <ProposalDialog
      title={isWriteOff ? "Write off" : "Post an adjustment"}
      description={
        isWriteOff ? "Gives up money that will not come." : "Posts a transfer between the account and Adjustments."
      }
      trigger={
        <Button icon={isWriteOff ? Eraser : Scale} shortcut={isWriteOff ? "w" : "d"}>
          {isWriteOff ? "Write off" : "Adjust"}
        </Button>
      }
      submitLabel={isWriteOff ? "Write off" : "Post"}
      needsEvidence
      onSuccess={onSuccess}
      propose={(form, grounds) =>
        propose(form, {
          kind,
          ...grounds,
          account: form.choice("account", accounts),
          side: isWriteOff ? "credit" : form.choice("side", SIDES),
          mode: needsMode ? form.choice("mode", MODES) : undefined,
        })
      }
    >
      {children}
      <FieldRow>
        <SelectField name="account" label="Account" options={accounts} defaultValue={usualAccount(about)} />
        {!isWriteOff && (
          <SelectField
            name="side"
            label="Side"
            options={SIDES}
            defaultValue={about.kind === "invoice_overpaid" ? "debit" : "credit"}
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
  return (
    <>
      {isCorrectable(kind) && notificationId && <CorrectDialog id={id} notificationId={notificationId} />}
      {(invoiceId ?? (kind === "paid_late" && paymentId)) && (
        <MatchDialog
          exceptionId={id}
          paymentId={paymentId ?? undefined}
          invoiceId={(kind === "invoice_short" && invoiceId) || undefined}
        />
      )}
      {adjustmentsFor(kind).map((adjustment) => (
        <AdjustDialog
          key={adjustment}
          about={exception}
          kind={adjustment}
          propose={(form, terms) =>
            client.exceptions.adjust({ id, ...terms, amount: form.text("amount"), currency: form.text("currency") })
          }
        >
          <FieldRow>
            <TextField
              name="amount"
              label="Amount"
              inputMode="decimal"
              required
              defaultValue={exception.amount ?? ""}
            />
            <TextField
              name="currency"
              label="Currency"
              maxLength={3}
              required
              defaultValue={exception.currency ?? ""}
            />
          </FieldRow>
        </AdjustDialog>
      ))}
    </>
  );
}
