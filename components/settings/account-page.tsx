"use client";

import { useQuery } from "@tanstack/react-query";
import { api, type Outputs } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { NewPasswordField } from "@/components/auth/new-password-field";
import { callAuth } from "@/components/auth/session";
import { WayInButton } from "@/components/auth/way-in-button";
import { leaveForIssuer } from "@/components/auth/ways-in";
import { TextField } from "@/components/ui/form/fields";
import { Form } from "@/components/ui/form/form";
import { Section } from "@/components/ui/page";
import { QueryBoundary } from "@/components/ui/query-boundary";
import { OwnFactors } from "./own-factors";
import { OwnSessions } from "./own-sessions";

function OwnPassword() {
  const { email } = useMe();
  return (
    <Section title="Your password" description="Changing it signs you out of every other browser." card>
      <Form
        className="max-w-md"
        submitLabel="Change password"
        success="Password changed"
        reset
        onSubmit={(form) => callAuth("password", { current: form.raw("current"), password: form.raw("password") })}
      >
        {/* Tells a password manager whose password this is. */}
        <input hidden readOnly autoComplete="username" value={email} />
        <TextField name="current" type="password" label="Current password" autoComplete="current-password" required />
        <NewPasswordField label="New password" />
      </Form>
    </Section>
  );
}

function OwnLink({ label, isLinked, email }: NonNullable<Outputs["account"]["get"]["singleSignOn"]>) {
  return (
    <Section title="Single sign-on" card>
      {isLinked ? (
        <p className="wrap-anywhere">
          You can sign in with {label}
          {email && ` as ${email}`}.
        </p>
      ) : (
        <div className="flex flex-col items-start gap-3">
          <p>Sign in with {label} once from here, so that Quittance knows which account is yours.</p>
          <WayInButton
            variant="primary"
            run={() => leaveForIssuer({ link: true, again: true, next: "/settings/account" })}
          >
            Link your account
          </WayInButton>
        </div>
      )}
    </Section>
  );
}

export function AccountPage() {
  const account = useQuery(api.account.get.queryOptions({ input: {} }));
  return (
    <div className="flex max-w-3xl flex-col gap-7">
      <QueryBoundary query={account}>
        {(data) => (
          <>
            {data.singleSignOn && <OwnLink {...data.singleSignOn} />}
            {data.password && <OwnFactors account={data} />}
            {data.password && <OwnPassword />}
          </>
        )}
      </QueryBoundary>
      <OwnSessions />
    </div>
  );
}
