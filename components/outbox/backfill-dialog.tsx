"use client";

import { useQuery } from "@tanstack/react-query";
import { Rewind } from "lucide-react";
import { useState } from "react";
import { api, client, type Outputs } from "@/components/api/client";
import { Banner } from "@/components/ui/banner";
import { Button } from "@/components/ui/button";
import { TextField } from "@/components/ui/form/fields";
import { ActionDialog } from "@/components/ui/form/form-dialog";
import { plural } from "@/components/ui/format";
import { usePreferences } from "@/components/ui/preferences";
import { toInstant } from "./typed-time";
import type { Endpoint } from "./types";

type Preview = NonNullable<Outputs["endpoints"]["backfill"]["preview"]>;

function describe({ messages, lost, expired, partial }: Preview): string {
  return [
    `${partial ? "At least " : ""}${plural(messages, "message")} will be sent.`,
    lost > 0 && `More may follow for ${plural(lost, "payment")} whose notifications never came.`,
    expired > 0 && `${plural(expired, "notification is", "notifications are")} no longer kept, and cannot be sent.`,
  ]
    .filter(Boolean)
    .join(" ");
}

function BackfillFields({ endpoint: { id, paused }, utc }: { endpoint: Endpoint; utc: boolean }) {
  const [from, setFrom] = useState("");
  const input = { id, from: toInstant(from, utc), reason: "Preview", preview: true };
  const { data, error } = useQuery(api.endpoints.backfill.queryOptions({ input, enabled: from !== "", gcTime: 0 }));
  const pending = from === "" ? "Choose a time to see how much would be sent." : (error?.message ?? "Counting…");
  return (
    <>
      <TextField
        type="datetime-local"
        name="from"
        label="Since"
        required
        hint={`In ${utc ? "UTC" : "your local time"}.`}
        onChange={(event) => setFrom(event.target.value)}
      />
      <Banner role="status">
        {data?.preview ? describe(data.preview) : pending}
        {paused && " They wait until the endpoint is resumed."}
      </Banner>
    </>
  );
}

export function BackfillDialog({ endpoint }: { endpoint: Endpoint }) {
  const utc = usePreferences().zone === "utc";
  return (
    <ActionDialog
      title="Send the past"
      description="Sends what happened since a time, oldest first, behind live traffic. What this endpoint has had is not sent again. What your app heard some other way is, and it may act on it twice."
      trigger={<Button icon={Rewind}>Backfill</Button>}
      submitLabel="Backfill"
      preview={<BackfillFields endpoint={endpoint} utc={utc} />}
      onSubmit={(form) =>
        client.endpoints.backfill({
          id: endpoint.id,
          from: toInstant(form.text("from"), utc),
          reason: form.text("reason"),
        })
      }
      success="Sending the past"
    />
  );
}
