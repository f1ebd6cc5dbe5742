"use client";

import Link from "next/link";
import { client } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { SourceLink } from "@/components/lookups/source-name";
import { Amount } from "@/components/ui/amount";
import { Button } from "@/components/ui/button";
import { Facts } from "@/components/ui/facts";
import { FieldRow, SelectField, TextField } from "@/components/ui/form/fields";
import { ActionDialog } from "@/components/ui/form/form-dialog";
import { plural } from "@/components/ui/format";
import { Section } from "@/components/ui/page";
import { Time } from "@/components/ui/time";
import { Due, SeverityBadge, type Exception } from "./columns";

const SEVERITIES = ["low", "normal", "urgent"] as const satisfies Exception["severity"][];

function RescheduleDialog({ id, severity }: Exception) {
  return (
    <ActionDialog
      title="Change the severity or the due time"
      trigger={<Button size="sm">Change</Button>}
      submitLabel="Save"
      success="Saved"
      onSubmit={(form) => {
        const dueAt = form.optional("dueAt");
        return client.exceptions.reschedule({
          id,
          severity: form.choice("severity", SEVERITIES),
          dueAt: dueAt ? new Date(dueAt) : undefined,
          reason: form.text("reason"),
        });
      }}
    >
      <FieldRow>
        <SelectField name="severity" label="Severity" options={SEVERITIES} defaultValue={severity} />
        <TextField
          type="datetime-local"
          name="dueAt"
          label="New due time"
          hint="In your local time. If empty, a higher severity brings it forward."
        />
      </FieldRow>
    </ActionDialog>
  );
}

export function ExceptionFacts({ exception }: { exception: Exception }) {
  const { can } = useMe();
  const { source, notificationId, paymentId, invoiceId, walletId, link, snoozedUntil, closedAt, reopenings } =
    exception;
  const links = {
    [exception.kind === "paid_twice" ? "The first payment" : "The record that it is about"]: link,
    "The notification": notificationId && `/inbox/${notificationId}`,
    "The payment": paymentId && `/payments/${paymentId}`,
    "The invoice": invoiceId && `/invoices/${invoiceId}`,
    "The wallet": walletId && `/wallets/${walletId}`,
    "Others with this cause": `/exceptions/groups/${exception.groupId}`,
  };
  return (
    <>
      <Section title="Facts" card actions={!closedAt && can("triage") && <RescheduleDialog {...exception} />}>
        <Facts
          facts={{
            "At risk": <Amount value={exception.amount} currency={exception.currency} />,
            Owner: exception.owner.name,
            Source: source ? <SourceLink slug={source} /> : undefined,
            Severity: <SeverityBadge severity={exception.severity} />,
            Raised: <Time value={exception.raisedAt} />,
            Due: !closedAt && <Due at={exception.dueAt} />,
            "Snooze ends": snoozedUntil ? <Time value={snoozedUntil} /> : undefined,
            Closed: closedAt ? <Time value={closedAt} /> : undefined,
            Reopened: reopenings > 0 && plural(reopenings, "time"),
          }}
        />
      </Section>
      <Section title="Related" card>
        <ul className="flex flex-col gap-2">
          {Object.entries(links).map(
            ([label, href]) =>
              href && (
                <li key={label}>
                  <Link href={href} className="link">
                    {label}
                  </Link>
                </li>
              ),
          )}
        </ul>
      </Section>
    </>
  );
}
