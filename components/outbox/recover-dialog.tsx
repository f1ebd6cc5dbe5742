"use client";

import { useQuery } from "@tanstack/react-query";
import { History } from "lucide-react";
import { useState } from "react";
import { api, client } from "@/components/api/client";
import { Banner } from "@/components/ui/banner";
import { Button } from "@/components/ui/button";
import { FieldRow, SelectField, TextField } from "@/components/ui/form/fields";
import { ActionDialog } from "@/components/ui/form/form-dialog";
import { formatCount, plural } from "@/components/ui/format";
import { usePreferences } from "@/components/ui/preferences";
import { formatCapped } from "./health";
import { toInstant } from "./typed-time";
import { useEndpoints } from "./use-endpoints";

function RecoveryFields({ endpointId, utc }: { endpointId?: string; utc: boolean }) {
  const endpoints = useEndpoints().data?.data ?? [];
  const [chosenId, setChosenId] = useState(endpointId);
  const [since, setSince] = useState("");
  const endpoint =
    endpoints.find(({ id }) => id === chosenId) ??
    endpoints.find(({ health }) => health.undelivered > 0) ??
    endpoints.find(({ health }) => health.retrying > 0) ??
    endpoints[0];
  const input = { id: endpoint?.id ?? "", since: toInstant(since, utc), reason: "Preview", preview: true };
  const { data: counts, error } = useQuery(
    api.endpoints.recover.queryOptions({ input, enabled: endpoint !== undefined, gcTime: 0 }),
  );
  return (
    <>
      <FieldRow>
        <SelectField
          name="id"
          label="Endpoint"
          options={endpoints.map(({ id, name }) => ({ value: id, label: name }))}
          value={endpoint?.id}
          onChange={(event) => setChosenId(event.target.value)}
        />
        <TextField
          type="datetime-local"
          name="since"
          label="Failed since"
          hint={`In ${utc ? "UTC" : "your local time"}. Leave it empty for all.`}
          onChange={(event) => setSince(event.target.value)}
        />
      </FieldRow>
      <Banner role="status">
        {counts
          ? `${plural(counts.undelivered + counts.retrying, "message")} will be sent: ${formatCount(counts.undelivered)} undelivered, ${formatCount(counts.retrying)} retrying.`
          : (error?.message ?? "Counting…")}
        {endpoint &&
          endpoint.health.queued > 0 &&
          ` Up to ${formatCapped(endpoint.health.queued)} more are waiting, and leave as soon as these are acknowledged.`}
        {endpoint?.paused && " They wait until the endpoint is resumed."}
      </Banner>
    </>
  );
}

export function RecoverDialog({ endpointId }: { endpointId?: string }) {
  const utc = usePreferences().zone === "utc";
  return (
    <ActionDialog
      title="Recover failed messages"
      description="Sends them again, oldest first, under the same ids. Later messages may have overtaken undelivered ones; one in Quittance’s format carries its revision, so your app can tell."
      trigger={<Button icon={History}>Recover</Button>}
      submitLabel="Recover"
      preview={<RecoveryFields endpointId={endpointId} utc={utc} />}
      onSubmit={(form) =>
        client.endpoints.recover({
          id: form.text("id"),
          since: toInstant(form.text("since"), utc),
          reason: form.text("reason"),
        })
      }
      success={({ undelivered, retrying }) => `Sending ${plural(undelivered + retrying, "message")} again`}
    />
  );
}
