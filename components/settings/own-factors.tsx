"use client";

import { useState, type ReactNode } from "react";
import type { Outputs } from "@/components/api/client";
import { AppSetUp, BackupCodes, CurrentPasswordField } from "@/components/auth/app-set-up";
import { callAuth } from "@/components/auth/session";
import { addPasskey } from "@/components/auth/ways-in";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { TextField } from "@/components/ui/form/fields";
import { FormDialog } from "@/components/ui/form/form-dialog";
import { Section } from "@/components/ui/page";
import { Time } from "@/components/ui/time";
import type { NewApp } from "@/lib/oversight/auth/codes";

function Row({ title, note, children }: { title: string; note: ReactNode; children?: ReactNode }) {
  return (
    <li className="flex flex-wrap items-center gap-2 px-4 py-3">
      <div className="min-w-0 flex-1 basis-48 wrap-anywhere">
        <div className="font-medium">{title}</div>
        <div className="text-xs text-muted">{note}</div>
      </div>
      {children}
    </li>
  );
}

function AuthenticatorApp({ isOn }: { isOn: boolean }) {
  const [isOpen, setOpen] = useState(false);
  const close = () => setOpen(false);
  return (
    <Row title="Authenticator app" note={isOn ? "On. A code is asked for after your password." : "Not set up."}>
      {isOn ? (
        <>
          <FormDialog
            title="New backup codes"
            description="The ones that you have stop working."
            trigger={<Button size="sm">New backup codes</Button>}
            submitLabel="Make them"
            onSubmit={(form) => callAuth<NewApp>("app/backup-codes", { password: form.raw("password") })}
            result={(made) => <BackupCodes {...made} />}
          >
            <CurrentPasswordField />
          </FormDialog>
          <FormDialog
            title="Remove your authenticator app"
            description="Its codes and your backup codes stop working."
            trigger={
              <Button size="sm" aria-label="Remove the authenticator app">
                Remove
              </Button>
            }
            danger
            submitLabel="Remove"
            success="Removed"
            onSubmit={() => callAuth("app/remove", {})}
          />
        </>
      ) : (
        <Button size="sm" onClick={() => setOpen(true)}>
          Set up an app
        </Button>
      )}
      {/* Outside the choice above, since it goes on to show the backup codes when the app is on. */}
      <Dialog title="Set up an authenticator app" open={isOpen} onOpenChange={setOpen}>
        <AppSetUp onDone={close} onCancel={close} />
      </Dialog>
    </Row>
  );
}

export function OwnFactors({ account }: { account: Outputs["account"]["get"] }) {
  return (
    <Section
      title="Second factor"
      description={`${account.mustHaveFactor ? "Your company requires one. " : ""}Adding one signs you out of every other browser.`}
    >
      <ul className="card divide-y">
        <AuthenticatorApp isOn={account.authenticatorApp} />
        {account.passkeys.map(({ id, name, createdAt }) => (
          <Row
            key={id}
            title={name ?? "Passkey"}
            note={
              <>
                A passkey, added <Time value={createdAt} format="day" />
              </>
            }
          >
            <FormDialog
              title={`Remove ${name}`}
              description="It stops working here, and you are signed out of every other browser."
              trigger={
                <Button size="sm" aria-label={`Remove ${name}`}>
                  Remove
                </Button>
              }
              danger
              submitLabel="Remove"
              success="Removed"
              onSubmit={() => callAuth("passkey/remove", { id })}
            />
          </Row>
        ))}
        <Row
          title="Passkeys"
          note={
            account.passkeysWork
              ? "A fingerprint, a face or a PIN signs you in by itself."
              : "These need Quittance to be served over https, under a host name."
          }
        >
          {account.passkeysWork && (
            <FormDialog
              title="Add a passkey"
              description="From then on, your password alone is not enough."
              trigger={<Button size="sm">Add a passkey</Button>}
              submitLabel="Add it"
              success="Passkey added"
              onSubmit={(form) => addPasskey(form.text("name"))}
            >
              <TextField name="name" label="Name" hint="Where it is kept, such as your laptop." required />
            </FormDialog>
          )}
        </Row>
      </ul>
    </Section>
  );
}
