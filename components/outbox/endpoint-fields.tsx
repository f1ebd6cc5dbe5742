"use client";

import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api } from "@/components/api/client";
import { useSources } from "@/components/lookups/source-filter";
import { UserPicker } from "@/components/lookups/user-picker";
import { Checkbox, FieldRow, SelectField, TextField } from "@/components/ui/form/fields";
import type { FormValues } from "@/components/ui/form/values";
import type { Endpoint } from "./types";

export const ACK_LABELS = { exact: "200 with the text OK, or an empty 202", any_2xx: "Any 2xx" };
const ACK_RULES = ["exact", "any_2xx"] as const;

interface AllOrTickedProps {
  name: string;
  everyLabel: string;
  options: { value: string; label: string }[];
  chosen?: string[];
}

/** A choice between every option, later ones included, and only those that are ticked. */
function AllOrTicked({ name, everyLabel, options, chosen = [] }: AllOrTickedProps) {
  const [every, setEvery] = useState(chosen.length === 0);
  const [ticked, setTicked] = useState(chosen);
  // What is chosen stays in the form even if the list of options has not loaded.
  const unlisted = chosen.filter((value) => !options.some((option) => option.value === value));
  const offered = [...options, ...unlisted.map((value) => ({ value, label: value }))];
  return (
    <div className="flex flex-col gap-2">
      <Checkbox
        label={everyLabel}
        checked={every}
        required={ticked.length === 0}
        onChange={(event) => setEvery(event.target.checked)}
        hint={!every && ticked.length === 0 && "Choose this, or at least one below."}
      />
      {!every && (
        <div className="grid grid-cols-[repeat(auto-fill,minmax(11rem,1fr))] gap-2 pl-6.5">
          {offered.map(({ value, label }) => (
            <Checkbox
              key={value}
              name={name}
              value={value}
              label={label}
              checked={ticked.includes(value)}
              onChange={({ target }) =>
                setTicked(target.checked ? [...ticked, value] : ticked.filter((each) => each !== value))
              }
            />
          ))}
        </div>
      )}
    </div>
  );
}

export function EndpointFields({ endpoint }: { endpoint?: Endpoint }) {
  const [mode, setMode] = useState<string>(endpoint?.mode ?? "live");
  const sources = (useSources().data?.data ?? []).filter((source) => source.mode === mode);
  const types = useQuery(api.messages.types.queryOptions({ input: {}, staleTime: Infinity })).data?.data ?? [];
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
      <FieldRow>
        <SelectField
          name="ack"
          label="Acknowledges with"
          options={ACK_RULES.map((value) => ({ value, label: ACK_LABELS[value] }))}
          defaultValue={endpoint?.ack}
        />
        <UserPicker defaultValue={endpoint?.owner.id} hint="Gets the exception when a message is undelivered." />
      </FieldRow>
      <AllOrTicked
        key={mode}
        name="sources"
        everyLabel={`Every ${mode} source`}
        options={sources.map(({ slug, name }) => ({ value: slug, label: name }))}
        chosen={endpoint?.sources}
      />
      <AllOrTicked
        name="types"
        everyLabel="Every type of message"
        options={types.filter(({ selectable }) => selectable).map(({ type }) => ({ value: type, label: type }))}
        chosen={endpoint?.types}
      />
      <Checkbox
        name="originals"
        label="Also the providers’ original notifications"
        hint="Sent as notification.received, including those that mean nothing to the ledger."
        defaultChecked={endpoint?.originals}
      />
      <Checkbox
        name="strictOrder"
        label="Strict first in, first out"
        hint="One message at a time. A failure then holds back all the rest, not only those about the same record."
        defaultChecked={endpoint?.strictOrder}
      />
    </>
  );
}

export function editableFields({ url, name, ack, owner, sources, types, originals, strictOrder }: Endpoint) {
  return { url, name, ack, ownerId: owner.id, sources, types, originals, strictOrder };
}

export const readEndpointFields = (form: FormValues) => ({
  url: form.text("url"),
  name: form.optional("name"),
  ack: form.choice("ack", ACK_RULES),
  ownerId: form.text("ownerId"),
  sources: form.all("sources"),
  types: form.all("types"),
  originals: form.checked("originals"),
  strictOrder: form.checked("strictOrder"),
});
