"use client";

import { Building2 } from "lucide-react";
import { useState } from "react";
import { TextField } from "@/components/ui/form/fields";
import { Form } from "@/components/ui/form/form";
import { TimeZoneField } from "@/components/ui/form/time-zone-field";
import type { LinkDescription } from "@/lib/oversight/people/join";
import type { WaysIn } from "@/lib/oversight/single-sign-on/view";
import { AuthCard } from "./auth-card";
import { FactorPage } from "./factor-page";
import { NewPasswordField } from "./new-password-field";
import { callAuth } from "./session";
import { WayInButton } from "./way-in-button";
import { leaveForIssuer } from "./ways-in";

function wording({ purpose, company, user }: LinkDescription, { passwords }: WaysIn) {
  if (purpose === "set_up")
    return { title: "Set up Quittance", lead: "You will be its first admin.", submitLabel: "Set up" };
  if (purpose === "reset")
    return { title: passwords ? "Choose a new password" : "Link your account", submitLabel: "Save and sign in" };
  const title = company.name ? `Join ${company.name}` : "Join Quittance";
  return { title, lead: `You are invited with the role ${user?.role}.`, submitLabel: "Join" };
}

export function JoinForm({ token, link, ways }: { token: string; link: LinkDescription; ways: WaysIn }) {
  const { title, lead, submitLabel } = wording(link, ways);
  const [password, setPassword] = useState<string>();
  const { user, company } = link;
  const settingUp = link.purpose === "set_up";
  const offersIssuer = ways.singleSignOn !== null && user !== null;
  if (password !== undefined) return <FactorPage isRequired={link.secondFactor === "required"} password={password} />;
  return (
    <AuthCard title={title} lead={lead}>
      {offersIssuer && (
        <WayInButton icon={Building2} variant="primary" run={() => leaveForIssuer({ token, again: true })}>
          Continue with {ways.singleSignOn}
        </WayInButton>
      )}
      {ways.passwords && (
        <Form
          className={offersIssuer ? "border-t pt-4" : undefined}
          submitLabel={submitLabel}
          onSubmit={(form) =>
            callAuth("join", {
              token,
              name: form.text("name"),
              email: form.text("email"),
              password: form.raw("password"),
              company: settingUp
                ? { name: form.text("company.name"), timeZone: form.text("company.timeZone") }
                : undefined,
            }).then(() => form.raw("password"))
          }
          onSuccess={(chosen) => (link.secondFactor ? setPassword(chosen) : window.location.replace("/"))}
        >
          <TextField
            name="name"
            label="Your name"
            autoComplete="name"
            defaultValue={user?.name === user?.email ? "" : user?.name}
            required
            autoFocus
          />
          <TextField
            name="email"
            type="email"
            label="Email"
            autoComplete="username"
            defaultValue={user?.email}
            readOnly={user !== null}
            required
          />
          <NewPasswordField label="Password" />
          {settingUp && (
            <>
              <TextField name="company.name" label="Company" defaultValue={company.name} required />
              <TimeZoneField
                name="company.timeZone"
                defaultValue={company.name ? company.timeZone : Intl.DateTimeFormat().resolvedOptions().timeZone}
              />
            </>
          )}
        </Form>
      )}
    </AuthCard>
  );
}
