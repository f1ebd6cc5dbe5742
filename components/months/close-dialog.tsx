"use client";

import { Lock } from "lucide-react";
import { client } from "@/components/api/client";
import { Banner } from "@/components/ui/banner";
import { Button } from "@/components/ui/button";
import { Checkbox, TextArea, TextField } from "@/components/ui/form/fields";
import { FormDialog } from "@/components/ui/form/form-dialog";
import { humanize } from "@/components/ui/format";
import { MissingCodes } from "./missing-codes";
import { formatMonth, type Month } from "./month";

export function CloseDialog({ month: detail }: { month: Month }) {
  const { month, blockers, locksEarlierMonths } = detail;
  const name = formatMonth(month);
  const kinds = [...new Set(blockers.map(({ kind }) => kind))];
  return (
    <FormDialog
      title={`Close ${name}`}
      trigger={
        <Button variant="primary" icon={Lock} disabled={blockers.some(({ waivable }) => !waivable)}>
          Close the month
        </Button>
      }
      submitLabel="Sign off and lock"
      success={`${name} is closed`}
      onSubmit={(form) =>
        client.months.close({
          month,
          signedAs: form.text("signedAs"),
          note: form.optional("note"),
          waive: kinds.filter((kind) => form.checked(kind)),
        })
      }
    >
      <Banner tone="warning" title="This cannot be undone">
        What arrives later for {name} is booked on the first open day.
        {locksEarlierMonths &&
          " As this is the first close, it also locks every earlier month and fixes the time zone."}
      </Banner>
      <MissingCodes month={detail} mode="live" />
      {kinds.map((kind) => (
        <Checkbox
          key={kind}
          name={kind}
          label={`Waive: ${humanize(kind).toLowerCase()}`}
          hint={blockers.flatMap((blocker) => (blocker.kind === kind ? blocker.text : [])).join("; ")}
          required
        />
      ))}
      <TextArea
        name="note"
        label={kinds.length > 0 ? "Why" : "Note"}
        hint="Kept with the sign-off."
        rows={2}
        required={kinds.length > 0}
      />
      <TextField name="signedAs" label="Your full name" hint="It stands as your signature." required />
    </FormDialog>
  );
}
