"use client";

import { useState } from "react";
import { client, type Outputs } from "@/components/api/client";
import { Banner } from "@/components/ui/banner";
import { Button } from "@/components/ui/button";
import { CopyBlock } from "@/components/ui/copy";
import { FieldRow, SelectField, TextField } from "@/components/ui/form/fields";
import { FormDialog } from "@/components/ui/form/form-dialog";

export type SignInSettings = Outputs["signIn"]["get"];

const KINDS = ["google", "entra", "other"] as const;
type Kind = (typeof KINDS)[number];

export const ISSUERS: Record<Kind, { name: string; where: string }> = {
  google: {
    name: "Google Workspace",
    where: "In the Google Cloud console, make an OAuth client of the type Web application, with this redirect URI:",
  },
  entra: {
    name: "Microsoft Entra",
    where: "In the Entra admin center, register a single-tenant application, with this redirect URI of the type Web:",
  },
  other: {
    name: "Another OpenID Connect issuer",
    where: "At the issuer, add a confidential web client for the authorization code flow, with this redirect URI:",
  },
};

function Fields({ connection, redirectUri }: SignInSettings) {
  const [kind, setKind] = useState<Kind>(connection?.kind ?? "google");
  const saved = connection?.kind === kind ? connection : undefined;
  return (
    <>
      <SelectField
        name="kind"
        label="Service"
        options={KINDS.map((value) => ({ value, label: ISSUERS[value].name }))}
        value={kind}
        onChange={(event) => setKind(KINDS.find((each) => each === event.target.value) ?? kind)}
      />
      <p>{ISSUERS[kind].where}</p>
      <CopyBlock value={redirectUri} label="the redirect URI" />
      <div key={kind} className="flex flex-col gap-4">
        {kind === "other" ? (
          <TextField
            name="issuer"
            type="url"
            label="Issuer URL"
            hint="Without /.well-known/openid-configuration."
            defaultValue={saved?.issuer}
            mono
            required
          />
        ) : (
          <TextField
            name="tenant"
            label={kind === "google" ? "Workspace domain" : "Directory (tenant) ID"}
            hint="Accounts of any other organisation are refused."
            defaultValue={saved?.tenant ?? ""}
            mono
            required
          />
        )}
        <FieldRow>
          <TextField name="clientId" label="Client ID" defaultValue={saved?.clientId} mono required />
          <TextField
            name="clientSecret"
            type="password"
            label="Client secret"
            autoComplete="new-password"
            hint={saved && "Leave it empty to keep it."}
            required={!saved}
          />
        </FieldRow>
        <TextField
          name="label"
          label="Name on the button"
          hint='Optional. It completes "Sign in with …".'
          defaultValue={saved?.label}
        />
        {kind !== "google" && (
          <FieldRow>
            <TextField
              name="groupsClaim"
              label="Claim with the groups"
              defaultValue={saved?.groupsClaim ?? "groups"}
              mono
              required
            />
            <TextField
              name="extraScopes"
              label="Further scopes"
              hint="If that claim needs one."
              defaultValue={saved?.extraScopes}
              mono
            />
          </FieldRow>
        )}
      </div>
      {connection && (
        <Banner>
          Another service, issuer or organisation ends every linked account and mapped group. Another secret ends
          nothing.
        </Banner>
      )}
    </>
  );
}

export function ConnectionDialog({ settings }: { settings: SignInSettings }) {
  const { connection } = settings;
  return (
    <FormDialog
      title="Single sign-on"
      description="The connection is tested first, and saved only if it passes."
      trigger={<Button variant={connection ? "secondary" : "primary"}>{connection ? "Change" : "Set up"}</Button>}
      submitLabel="Test and save"
      success="The test passed, and the connection is saved"
      onSubmit={(form) => {
        const [kind, tenant] = [form.choice("kind", KINDS), form.optional("tenant")];
        // The API can give Google or Entra an issuer that this form has no field for.
        const isSameTenant = kind === connection?.kind && tenant === connection.tenant;
        return client.signIn.connect({
          kind,
          tenant,
          issuer: isSameTenant ? connection.issuer : form.optional("issuer"),
          clientId: form.text("clientId"),
          clientSecret: form.optional("clientSecret"),
          label: form.optional("label"),
          groupsClaim: form.optional("groupsClaim"),
          extraScopes: form.optional("extraScopes"),
        });
      }}
    >
      <Fields {...settings} />
    </FormDialog>
  );
}
