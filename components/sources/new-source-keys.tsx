"use client";

import { useState } from "react";
import type { Provider } from "@/components/lookups/use-providers";
import { Button } from "@/components/ui/button";
import { TextField } from "@/components/ui/form/fields";
import type { Mode } from "@/db/columns";
import { ApiAddressField, ApiFields } from "./api-fields";

/** A new secret in hexadecimal, which every provider accepts. */
const randomSecret = () =>
  Array.from(crypto.getRandomValues(new Uint8Array(32)), (byte) => byte.toString(16).padStart(2, "0")).join("");

/** A source that only takes samples calls nobody, so any credentials of the right form will do. */
const madeUpCredentials = ({ api }: Provider) =>
  Object.fromEntries(
    (api?.fields ?? []).flatMap(({ name, optional }) =>
      optional ? [] : [[name, name === "key" ? "test_made_up" : "1"] as const],
    ),
  );

/** The secret and the API credentials of a new source. The field `madeUp` says that they are not worth testing. */
export function NewSourceKeys({ provider, mode }: { provider: Provider; mode: Mode }) {
  const [secret, setSecret] = useState({ text: "", madeUp: false });
  const [isApiMadeUp, setApiMadeUp] = useState(false);
  const [wantsApi, setWantsApi] = useState(false);
  const { api, guide, secretIsOptional } = provider;

  function makeUp() {
    setSecret({ text: randomSecret(), madeUp: true });
    setApiMadeUp(Boolean(api?.requiredBecause));
  }

  return (
    <>
      <TextField
        name="secret"
        label={guide.secretLabel ?? "Signing secret"}
        hint={
          secret.madeUp
            ? "Copy it now if you will sign requests yourself: it is never shown again."
            : `${guide.secret} It is stored encrypted.`
        }
        type={secret.madeUp ? "text" : "password"}
        autoComplete="new-password"
        mono
        required={!secretIsOptional}
        value={secret.text}
        onChange={(event) => setSecret({ text: event.target.value, madeUp: false })}
      />
      {api && (api.requiredBecause ?? wantsApi) ? (
        <>
          <p className="text-muted">
            {api.requiredBecause} {!isApiMadeUp && "The credentials are tested as soon as the source is added."}
          </p>
          <ApiFields
            key={String(isApiMadeUp)}
            api={api}
            values={isApiMadeUp ? madeUpCredentials(provider) : null}
            optional={!api.requiredBecause}
          />
          <ApiAddressField />
          {isApiMadeUp && <input type="hidden" name="madeUp" value="yes" />}
        </>
      ) : (
        api && (
          <p className="flex flex-wrap items-center gap-2 text-muted">
            With API credentials, Quittance checks {provider.title}&apos;s records every day. You can add them later.
            <Button size="sm" onClick={() => setWantsApi(true)}>
              Enter them now
            </Button>
          </p>
        )
      )}
      {mode === "test" && (
        <p className="flex flex-wrap items-center gap-2 text-muted">
          Only looking around? You need no provider account.
          <Button size="sm" onClick={makeUp}>
            Make up a secret
          </Button>
        </p>
      )}
    </>
  );
}
