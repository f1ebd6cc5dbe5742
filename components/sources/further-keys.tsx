"use client";

import { useState } from "react";
import { client } from "@/components/api/client";
import type { Provider, Source } from "@/components/lookups/use-providers";
import { Button } from "@/components/ui/button";
import { TextField } from "@/components/ui/form/fields";
import { FormDialog } from "@/components/ui/form/form-dialog";
import { Section } from "@/components/ui/page";
import { Table } from "@/components/ui/table";
import { ApiFields, readCredentials, SECRET_INPUT } from "./api-fields";

function AddKeyDialog({ source: { slug, furtherKeys }, provider }: { source: Source; provider: Provider }) {
  const [typed, setTyped] = useState("");
  const name = typed.trim();
  const path = `furtherKeys.${name}`;
  return (
    <FormDialog
      title="Add a further key"
      trigger={<Button>Add a further key</Button>}
      submitLabel="Save"
      success="The key is accepted from now on"
      onSuccess={() => setTyped("")}
      onSubmit={(form) => {
        const { key, ...ids } = readCredentials(form, `${path}.api`);
        if (!key && (ids.clientId ?? ids.pointId))
          throw new Error(`${path}.api.key: is required with the other credentials`);
        const added = { secret: form.text(`${path}.secret`), api: key ? { key, ...ids } : undefined };
        return client.sources.update({ slug, furtherKeys: { [name]: added } });
      }}
    >
      <TextField
        name="name"
        label="Name"
        hint={
          furtherKeys.some((key) => key.name === name) ? "This replaces the key of that name." : "Such as its currency."
        }
        required
        value={typed}
        onChange={(event) => setTyped(event.target.value)}
      />
      <TextField
        name={`${path}.secret`}
        label={provider.guide.secretLabel ?? "Signing secret"}
        required
        {...SECRET_INPUT}
      />
      {provider.api && (
        <>
          <p className="text-muted">If it has API credentials of its own:</p>
          <ApiFields api={provider.api} path={`${path}.api`} optional />
        </>
      )}
    </FormDialog>
  );
}

function RemoveKeyDialog({ slug, name }: { slug: string; name: string }) {
  return (
    <FormDialog
      title={`Remove the key ${name}?`}
      description="Whatever is signed with it will be rejected."
      trigger={
        <Button size="sm" aria-label={`Remove the key ${name}`}>
          Remove
        </Button>
      }
      submitLabel="Remove"
      danger
      success="The key is no longer accepted"
      onSubmit={() => client.sources.update({ slug, furtherKeys: { [name]: null } })}
    />
  );
}

export function FurtherKeys({ source, provider }: { source: Source; provider: Provider }) {
  const { slug, furtherKeys } = source;
  if (!provider.guide.furtherKeys && furtherKeys.length === 0) return null;
  return (
    <Section
      title="Further keys"
      description={provider.guide.furtherKeys}
      actions={<AddKeyDialog source={source} provider={provider} />}
    >
      <Table
        label="Further keys"
        rows={furtherKeys}
        columns={[
          { header: "Name", cell: (key) => key.name },
          { header: "API credentials", cell: ({ api }) => (api ? (api.pointId ?? api.clientId ?? "Stored") : "None") },
          { header: "", align: "right", cell: ({ name }) => <RemoveKeyDialog key={name} slug={slug} name={name} /> },
        ]}
        empty="The source has no further key."
      />
    </Section>
  );
}
