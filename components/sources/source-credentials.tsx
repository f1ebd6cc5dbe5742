"use client";

import Link from "next/link";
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

const OVERLAPS = [
  { value: "24", label: "24 hours" },
  { value: "1", label: "1 hour" },
  { value: "168", label: "7 days" },
  { value: "0", label: "Not at all: it is wrong, or has leaked" },
];

const SECRET_INPUT = { type: "password", autoComplete: "new-password", mono: true } as const;

interface CredentialProps {
  source: Source;
  provider: Provider;
}

export function SigningSecret({ source: { slug, secretVerified, previousSecretUntil }, provider }: CredentialProps) {
  return (
    <Section
      title="Signing secret"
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
            title="Rotate the signing secret"
            trigger={<Button>Rotate</Button>}
            submitLabel="Rotate"
            success="The new secret is in use"
            onSubmit={(form) =>
              client.sources.update({
                slug,
                secret: form.text("secret"),
                overlapHours: secretVerified ? form.number("overlapHours") : undefined,
              })
            }
          >
            <EarlierOverlap until={previousSecretUntil} />
            <TextField name="secret" label="New secret" hint={provider.guide.secret} required {...SECRET_INPUT} />
            {secretVerified ? (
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
        Stored encrypted, and never shown. After correcting a wrong one,{" "}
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

export function ApiCredentials({ source: { slug, api }, provider }: CredentialProps) {
  if (!provider.api) return null;
  return (
    <Section
      title="API key"
      card
      actions={
        <>
          {api && (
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
            read={(form) => ({
              api: {
                key: form.optional("api.key"),
                pointId: form.optional("api.pointId"),
                baseUrl: form.optional("api.baseUrl") ?? null,
              },
            })}
            save={(_, whole) => client.sources.update({ slug, ...whole })}
          >
            {({ api }) => (
              <>
                <TextField
                  name="api.key"
                  label="API key"
                  hint={api && "Leave it empty to keep the stored key. A new address needs it again."}
                  required={!api}
                  {...SECRET_INPUT}
                />
                {provider.api?.needsPointId && (
                  <TextField name="api.pointId" label="Point id" mono required defaultValue={api?.pointId ?? ""} />
                )}
                <TextField
                  name="api.baseUrl"
                  label="API address"
                  hint="Leave it empty for the provider's own."
                  type="url"
                  defaultValue={api?.baseUrl ?? ""}
                />
              </>
            )}
          </EditDialog>
        </>
      }
    >
      {api ? (
        <Facts
          facts={{
            Key: "Stored encrypted",
            Address: api.baseUrl ?? "The provider's own",
            "Point id": api.pointId ?? undefined,
          }}
        />
      ) : (
        <p className="text-muted">
          With a key, Quittance reconciles against {provider.title}&apos;s records every day, and can recover what was
          never delivered.
        </p>
      )}
    </Section>
  );
}
