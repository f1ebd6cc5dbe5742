"use client";

import { Building2, Fingerprint } from "lucide-react";
import { useSearchParams } from "next/navigation";
import { useState } from "react";
import { Banner } from "@/components/ui/banner";
import { Button, ButtonLink } from "@/components/ui/button";
import { TextField } from "@/components/ui/form/fields";
import { Form } from "@/components/ui/form/form";
import { QueryBoundary } from "@/components/ui/query-boundary";
import type { Owed } from "@/lib/oversight/auth/sign-in";
import { SSO_REFUSALS } from "@/lib/oversight/single-sign-on/refusals";
import type { WaysIn } from "@/lib/oversight/single-sign-on/view";
import { AuthCard } from "./auth-card";
import { callAuth, pageAfterSignIn } from "./session";
import { WayInButton } from "./way-in-button";
import { leaveForIssuer, signInWithPasskey, useWaysIn } from "./ways-in";

/** A page that needs a recent sign-in has opened this one beside it. */
const isAgain = () => new URLSearchParams(window.location.search).has("again");
const nextPage = () => (isAgain() ? "/sign-in?again=done" : pageAfterSignIn(window.location));
const goOn = () => window.location.replace(nextPage());

function SecondFactor({ factors, onBack }: Owed & { onBack: () => void }) {
  const takesCode = factors.includes("code");
  return (
    <AuthCard title="One more step" lead="Your password is right. Now show your second factor.">
      {takesCode && (
        <Form
          disposable
          submitLabel="Sign in"
          onSubmit={(form) => callAuth("sign-in/code", { code: form.text("code") })}
          onSuccess={goOn}
        >
          <TextField
            name="code"
            label="Code"
            hint="The six digits in your authenticator app, or one of your backup codes."
            autoComplete="one-time-code"
            autoCapitalize="none"
            mono
            required
            autoFocus
          />
        </Form>
      )}
      {factors.includes("passkey") && (
        <WayInButton
          icon={Fingerprint}
          variant={takesCode ? "secondary" : "primary"}
          run={signInWithPasskey}
          onSuccess={goOn}
        >
          Use your passkey
        </WayInButton>
      )}
      <div className="flex items-center justify-between gap-3 border-t pt-4 text-xs text-muted">
        <p>Lost it? An admin can reset your sign-in.</p>
        <Button size="sm" onClick={onBack}>
          Start again
        </Button>
      </div>
    </AuthCard>
  );
}

function SignIn({ passwords, passkeys, singleSignOn }: WaysIn) {
  const [factors, setFactors] = useState<Owed["factors"]>([]);
  const address = useSearchParams();
  const refusal = Object.entries(SSO_REFUSALS).find(([name]) => name === address.get("refused"))?.[1];
  if (address.get("again") === "done")
    return (
      <AuthCard title="You are signed in again" lead="Close this tab, and send your change once more in the other.">
        <ButtonLink href="/" className="self-start">
          Go to Home
        </ButtonLink>
      </AuthCard>
    );
  if (factors.length > 0) return <SecondFactor factors={factors} onBack={() => setFactors([])} />;
  return (
    <AuthCard title={address.has("again") ? "Sign in again" : "Sign in"}>
      {refusal && (
        <Banner tone="danger" role="alert">
          {refusal}
        </Banner>
      )}
      {singleSignOn && (
        <WayInButton
          icon={Building2}
          variant="primary"
          run={() => leaveForIssuer({ next: nextPage(), again: isAgain() || refusal !== undefined })}
        >
          Sign in with {singleSignOn}
        </WayInButton>
      )}
      {passwords && (
        <Form
          disposable
          className={singleSignOn ? "border-t pt-4" : undefined}
          submitLabel="Sign in"
          onSubmit={(form) => callAuth<Owed>("sign-in", { email: form.text("email"), password: form.raw("password") })}
          onSuccess={(owed) => (owed.factors.length > 0 ? setFactors(owed.factors) : goOn())}
        >
          <TextField
            name="email"
            type="email"
            label="Email"
            autoComplete="username"
            required
            autoFocus={!singleSignOn}
          />
          <TextField name="password" type="password" label="Password" autoComplete="current-password" required />
        </Form>
      )}
      {passkeys && (
        <WayInButton icon={Fingerprint} run={signInWithPasskey} onSuccess={goOn}>
          Use a passkey
        </WayInButton>
      )}
      <div className="flex flex-col gap-1.5 border-t pt-4 text-xs text-muted">
        <p>No account{passwords && ", or a forgotten password"}? An admin can make you a link.</p>
        <p>
          On a new installation, open the link that the server printed when it started. If no admin can get in, run{" "}
          <code className="whitespace-nowrap">quittance reset-admin</code> there.
        </p>
      </div>
    </AuthCard>
  );
}

export function SignInPage() {
  return <QueryBoundary query={useWaysIn()}>{(ways) => <SignIn {...ways} />}</QueryBoundary>;
}
