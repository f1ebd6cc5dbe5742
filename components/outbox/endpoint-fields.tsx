"use client";

import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api } from "@/components/api/client";
import { useSources } from "@/components/lookups/source-filter";
import { UserPicker } from "@/components/lookups/user-picker";
import { Checkbox, FieldRow, SelectField, TextArea, TextField } from "@/components/ui/form/fields";
import { DEFAULT_IN_FLIGHT, MAX_IN_FLIGHT, MAX_RATE_LIMIT } from "@/lib/registers/outbox/limits";
import { AllOrTicked } from "./all-or-ticked";
import { ACK_RULES, ackLabel, FORMAT_LABELS, FORMATS } from "./endpoint-values";
import type { Endpoint } from "./types";

interface FormatFieldsProps {
  endpoint?: Endpoint;
  mode: string;
}

function useSourceOptions({ endpoint, mode }: FormatFieldsProps) {
  const sources = (useSources().data?.data ?? []).filter(
    (source) => source.mode === mode && (!source.archivedAt || endpoint?.sources?.includes(source.slug)),
  );
  return sources.map(({ slug, name }) => ({ value: slug, label: name }));
}

function OwnFormatFields({ endpoint, mode }: FormatFieldsProps) {
  const types = useQuery(api.messages.types.queryOptions({ input: {}, staleTime: Infinity })).data?.data ?? [];
  return (
    <>
      <AllOrTicked
        name="sources"
        everyLabel={`Every ${mode} source`}
        options={useSourceOptions({ endpoint, mode })}
        chosen={endpoint?.sources}
      />
      <AllOrTicked
        name="types"
        everyLabel="Every type of message but exceptions"
        options={types.filter(({ selectable }) => selectable).map(({ type }) => ({ value: type, label: type }))}
        chosen={endpoint?.types}
      />
      <Checkbox
        name="originals"
        label="Also the providers’ original notifications"
        hint="Sent as notification.received, including those that mean nothing to the ledger."
        defaultChecked={endpoint?.originals}
      />
    </>
  );
}

function ProviderFormatFields({ endpoint, mode }: FormatFieldsProps) {
  const sources = useSourceOptions({ endpoint, mode });
  const [borrows, setBorrows] = useState(endpoint?.borrowsSecret ?? true);
  const hasOwn = endpoint?.borrowsSecret === false;
  return (
    <>
      {!endpoint && (
        <SelectField
          name="source"
          label="Source"
          required
          placeholder={sources.length > 0 ? "Choose one" : `There is no ${mode} source`}
          options={sources}
        />
      )}
      <TextField
        name="types"
        label="Event types"
        mono
        placeholder="All"
        hint="The provider’s own names, with commas between. One may end in *, as invoice.* does."
        defaultValue={endpoint?.types.join(", ")}
      />
      <Checkbox
        name="borrowsSecret"
        label="Sign with the source’s secret"
        hint="A handler that the provider used to call already has it."
        checked={borrows}
        onChange={(event) => setBorrows(event.target.checked)}
      />
      {!borrows && (
        <TextField
          name="secret"
          type="password"
          label="The handler’s secret"
          required={!hasOwn}
          hint={hasOwn && "Leave it empty to keep the stored one."}
        />
      )}
    </>
  );
}

function HeaderFields({ names = [] }: { names?: string[] }) {
  return (
    <>
      <TextArea
        name="headers"
        label="Headers"
        mono
        rows={2}
        spellCheck={false}
        placeholder="Authorization: Bearer …"
        hint={
          names.length > 0
            ? `Stored: ${names.join(", ")}. What you type replaces them all. Leave it empty to keep them.`
            : "One to a line. The values are stored as secrets, and never shown again."
        }
      />
      {names.length > 0 && <Checkbox name="dropsHeaders" label="Remove the stored headers" />}
    </>
  );
}

export function EndpointFields({ endpoint }: { endpoint?: Endpoint }) {
  const [mode, setMode] = useState<string>(endpoint?.mode ?? "live");
  const [format, setFormat] = useState<string>(endpoint?.format ?? "quittance");
  const FormatFields = format === "provider" ? ProviderFormatFields : OwnFormatFields;
  return (
    <>
      <TextField
        name="url"
        label="URL"
        mono
        required
        placeholder="https://example.com/quittance"
        defaultValue={endpoint?.url}
      />
      <FieldRow>
        <TextField name="name" label="Name" placeholder="The URL’s host" defaultValue={endpoint?.name} />
        {!endpoint && (
          <SelectField
            name="mode"
            label="Mode"
            options={["live", "test"]}
            value={mode}
            onChange={(event) => setMode(event.target.value)}
          />
        )}
      </FieldRow>
      {!endpoint && (
        <SelectField
          name="format"
          label="Format"
          options={FORMATS.map((value) => ({ value, label: FORMAT_LABELS[value] }))}
          hint={
            format === "provider"
              ? "For a handler that was written for the provider. It works unchanged."
              : "payment.paid and its like, the same for every provider."
          }
          value={format}
          onChange={(event) => setFormat(event.target.value)}
        />
      )}
      <FormatFields key={mode} endpoint={endpoint} mode={mode} />
      <FieldRow>
        <SelectField
          name="ack"
          label="Acknowledges with"
          options={ACK_RULES.map((value) => ({ value, label: ackLabel(format, value) }))}
          defaultValue={endpoint?.ack}
        />
        <UserPicker defaultValue={endpoint?.owner.id} hint="Gets the exception when a message is undelivered." />
      </FieldRow>
      <HeaderFields names={endpoint?.headerNames} />
      <FieldRow>
        <TextField
          name="maxInFlight"
          type="number"
          min={1}
          max={MAX_IN_FLIGHT}
          label="Most requests at once"
          placeholder={String(DEFAULT_IN_FLIGHT)}
          hint="Raise it for an app that answers slowly and can take more."
          defaultValue={endpoint?.maxInFlight}
        />
        <TextField
          name="rateLimit"
          type="number"
          min={1}
          max={MAX_RATE_LIMIT}
          label="Most requests a second"
          placeholder="No limit"
          defaultValue={endpoint?.rateLimit ?? undefined}
        />
      </FieldRow>
      <Checkbox
        name="strictOrder"
        label="Strict first in, first out"
        hint="One message at a time. A failure then holds back all the rest, not only those about the same record."
        defaultChecked={endpoint?.strictOrder}
      />
    </>
  );
}
