"use client";

import { Fingerprint, Smartphone } from "lucide-react";
import { useState } from "react";
import { Button } from "@/components/ui/button";
import type { NewApp } from "@/lib/oversight/auth/codes";
import { AppSetUp, beginApp } from "./app-set-up";
import { AuthCard } from "./auth-card";
import { signOut } from "./session";
import { WayInButton } from "./way-in-button";
import { addPasskey, useWaysIn } from "./ways-in";

const goHome = () => window.location.replace("/");

/** `password` is given where the person has only just chosen it, and need not be asked for it. */
export function FactorPage({ isRequired, password }: { isRequired: boolean; password?: string }) {
  const ways = useWaysIn().data;
  const [app, setApp] = useState<{ begun?: NewApp }>();
  if (app)
    return (
      <AuthCard title="Set up an authenticator app">
        <AppSetUp begun={app.begun} onDone={goHome} onCancel={() => setApp(undefined)} />
      </AuthCard>
    );
  const chooseApp = async () => setApp({ begun: password === undefined ? undefined : await beginApp(password) });
  return (
    <AuthCard
      title="Add a second factor"
      lead={
        isRequired
          ? "Your company requires one beside your password."
          : "You can approve what moves money, so a password alone is too little."
      }
    >
      <div className="flex flex-col gap-2">
        {ways?.passkeys && (
          <WayInButton icon={Fingerprint} variant="primary" run={() => addPasskey("First passkey")} onSuccess={goHome}>
            Add a passkey
          </WayInButton>
        )}
        <WayInButton icon={Smartphone} variant={ways?.passkeys ? "secondary" : "primary"} run={chooseApp}>
          Use an authenticator app
        </WayInButton>
        <Button variant="ghost" onClick={isRequired ? signOut : goHome}>
          {isRequired ? "Sign out" : "Not now"}
        </Button>
      </div>
    </AuthCard>
  );
}
