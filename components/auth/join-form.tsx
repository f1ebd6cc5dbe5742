"use client";

import { TextField } from "@/components/ui/form/fields";
import { Form } from "@/components/ui/form/form";
import { TimeZoneField } from "@/components/ui/form/time-zone-field";
import type { LinkDescription } from "@/lib/oversight/people/join";
import { AuthCard } from "./auth-card";
import { NewPasswordField } from "./new-password-field";
import { callAuth } from "./session";

function wording({ purpose, company, user }: LinkDescription) {
  if (purpose === "set_up")
    return { title: "Set up Quittance", lead: "You will be its first admin.", submitLabel: "Set up" };
  if (purpose === "reset") return { title: "Choose a new password", submitLabel: "Save and sign in" };
  const title = company.name ? `Join ${company.name}` : "Join Quittance";
  return { title, lead: `You are invited with the role ${user?.role}.`, submitLabel: "Join" };
}

export function JoinForm({ token, link }: { token: string; link: LinkDescription }) {
  const { title, lead, submitLabel } = wording(link);
  const { user, company } = link;
  const settingUp = link.purpose === "set_up";
  return (
    <AuthCard title={title} lead={lead}>
      <Form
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
          })
        }
        onSuccess={() => window.location.replace("/")}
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
    </AuthCard>
  );
}
