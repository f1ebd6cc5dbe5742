"use client";

import Link from "next/link";
import { useState } from "react";
import { client } from "@/components/api/client";
import { EarlierOverlap } from "@/components/lookups/earlier-overlap";
import type { Provider, Source } from "@/components/lookups/use-providers";
import { Button } from "@/components/ui/button";
import { Facts } from "@/components/ui/facts";
import { EditDialog } from "@/components/ui/form/edit-form";
import { SelectField, TextField } from "@/components/ui/form/fields";
import { FormDialog } from "@/components/ui/form/form-dialog";
import { Section } from "@/components/ui/page";
import { Time } from "@/components/ui/time";
import { ApiAddressField, ApiFields, readApi, SECRET_INPUT } from "./api-fields";
import { CredentialsTest } from "./credentials-test";

const OVERLAPS = [
  { value: "24", label: "24 hours" },
  { value: "1", label: "1 hour" },
  { value: "168", label: "7 days" },
  { value: "0", label: "Not at all: it is wrong, or has leaked" },
];

interface CredentialProps {
  source: Source;
  provider: Provider;
}

export function SigningSecret({ source, provider }: CredentialProps) {
  const { slug, hasSecret, secretVerified, previousSecretUntil } = source;
  return (
    <Section
      title={provider.guide.secretLabel ?? "Signing secret"}
      card
      actions={
        <>
          {previousSecretUntil && (
            <FormDialog
              title="End the overlap now?"
              description="Whatever is still signed with the previous secret will be rejected."
              trigger={<Button>End the overlap</Button>}
              submitLabel="End the overlap"
              danger
              success="The previous secret is no longer accepted"
              onSubmit={() => client.sources.update({ slug, overlapHours: 0 })}
            />
          )}
          <FormDialog
            title={hasSecret ? "Rotate the signing secret" : "Add a signing secret"}
            trigger={<Button>{hasSecret ? "Rotate" : "Add a secret"}</Button>}
            submitLabel={hasSecret ? "Rotate" : "Save"}
            success="The new secret is in use"
            onSubmit={(form) =>
              client.sources.update({
                slug,
                secret: form.text("secret"),
                overlapHours: hasSecret && secretVerified ? form.number("overlapHours") : undefined,
              })
            }
          >
            <EarlierOverlap until={previousSecretUntil} />
            <TextField name="secret" label="New secret" hint={provider.guide.secret} required {...SECRET_INPUT} />
            {!hasSecret ? null : secretVerified ? (
              <SelectField name="overlapHours" label="Accept the previous secret for" options={OVERLAPS} />
            ) : (
              <p className="text-muted">
                The present secret has never verified a request, so it stops being accepted at once.
              </p>
            )}
          </FormDialog>
        </>
      }
    >
      <p className="text-muted">
        {hasSecret
          ? "Stored encrypted, and never shown. After correcting a wrong one,"
          : "This source has none. After adding one,"}{" "}
        <Link className="link" href={`/rejections?source=${slug}`}>
          admit what was rejected
        </Link>
        .
      </p>
      {previousSecretUntil && (
        <p>
          The previous secret is accepted too, until <Time value={previousSecretUntil} format="exact" />.
        </p>
      )}
    </Section>
  );
}

export function ApiCredentials({ source, provider }: CredentialProps) {
  const { slug, api } = source;
  const [saves, setSaves] = useState(0);
  const needed = provider.api;
  if (!needed) return null;
  const ids = needed.fields.flatMap(({ name, label }) =>
    name === "key" ? [] : [[label, api?.[name] ?? undefined] as const],
  );
  return (
    <Section
      title="API key"
      card
      actions={
        <>
          {api && !needed.requiredBecause && (
            <FormDialog
              title="Remove the API key?"
              description="Reconciliation will need files, and nothing more can be looked up or charged through this source."
              trigger={<Button>Remove</Button>}
              submitLabel="Remove"
              danger
              success="The API key is removed"
              onSubmit={() => client.sources.update({ slug, api: null })}
            />
          )}
          <EditDialog
            title={`${provider.title}'s API`}
            trigger={<Button>{api ? "Change" : "Add a key"}</Button>}
            success="The API key is saved"
            saved={{ api }}
            read={(form) => ({ api: readApi(form) })}
            save={(_, whole) => client.sources.update({ slug, ...whole }).then(() => setSaves(saves + 1))}
          >
            {({ api }) => (
              <>
                <ApiFields api={needed} values={api} hasKey={api !== null} />
                <ApiAddressField value={api?.baseUrl} />
              </>
            )}
          </EditDialog>
        </>
      }
    >
      {api ? (
        <>
          <Facts
            facts={{
              Key: "Stored encrypted",
              Address: api.baseUrl ?? "The provider's own",
              ...Object.fromEntries(ids),
            }}
          />
          {/* A result is about the credentials that were tested, so it goes when they change. */}
          <CredentialsTest key={saves} source={source} />
        </>
      ) : (
        <p className="text-muted">
          With a key, Quittance reconciles against {provider.title}&apos;s records every day, and can recover what was
          never delivered.
        </p>
      )}
    </Section>
  );
}
