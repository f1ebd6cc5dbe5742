"use client";

import { useState } from "react";
import { Button } from "@/components/ui/button";
import { CopyBlock, ShownOnce } from "@/components/ui/copy";
import { TextField } from "@/components/ui/form/fields";
import { Form } from "@/components/ui/form/form";
import { discardSilently } from "@/components/ui/unsaved";
import type { NewApp } from "@/lib/oversight/auth/codes";
import { QrCode } from "./qr-code";
import { callAuth } from "./session";

export const beginApp = (password: string) => callAuth<NewApp>("app/begin", { password });

export function CurrentPasswordField() {
  return (
    <TextField
      name="password"
      type="password"
      label="Your password"
      autoComplete="current-password"
      required
      autoFocus
    />
  );
}

export function BackupCodes({ backupCodes }: Pick<NewApp, "backupCodes">) {
  return (
    <>
      <p>Keep these backup codes apart from your phone. Each signs you in once, and they are not shown again.</p>
      <ShownOnce value={backupCodes.join("\n")} label="the backup codes" />
    </>
  );
}

interface AppSetUpProps {
  /** Without it, the first step asks for the password. */
  begun?: NewApp;
  onDone: () => void;
  onCancel: () => void;
}

export function AppSetUp({ begun, onDone, onCancel }: AppSetUpProps) {
  const [app, setApp] = useState(begun);
  const [isConfirmed, setConfirmed] = useState(false);
  if (!app)
    return (
      <Form
        key="password"
        disposable
        submitLabel="Continue"
        onSubmit={(form) => beginApp(form.raw("password"))}
        onSuccess={setApp}
        onCancel={onCancel}
      >
        <CurrentPasswordField />
      </Form>
    );
  if (isConfirmed)
    return (
      <>
        <BackupCodes {...app} />
        <Button
          variant="primary"
          className="self-end"
          onClick={() => {
            discardSilently();
            onDone();
          }}
        >
          I have kept them
        </Button>
      </>
    );
  return (
    <Form
      key="code"
      disposable
      submitLabel="Turn it on"
      onSubmit={(form) => callAuth("app", { code: form.text("code") })}
      onSuccess={() => setConfirmed(true)}
      onCancel={onCancel}
    >
      <p>Scan this with your authenticator app, or type the key under it.</p>
      <QrCode text={app.uri} label="The key as a QR code" />
      <CopyBlock value={new URL(app.uri).searchParams.get("secret") ?? ""} label="the key" />
      <TextField
        name="code"
        label="Code"
        hint="The six digits that the app shows."
        inputMode="numeric"
        autoComplete="one-time-code"
        mono
        required
        autoFocus
      />
    </Form>
  );
}
