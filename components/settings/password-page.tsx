"use client";

import { useMe } from "@/components/api/me";
import { NewPasswordField } from "@/components/auth/new-password-field";
import { callAuth } from "@/components/auth/session";
import { TextField } from "@/components/ui/form/fields";
import { Form } from "@/components/ui/form/form";
import { Section } from "@/components/ui/page";

export function PasswordPage() {
  const { email } = useMe();
  return (
    <div className="max-w-xl">
      <Section title="Your password" description="Changing it signs you out of every other browser." card>
        <Form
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
    </div>
  );
}
