"use client";

import { TextField } from "@/components/ui/form/fields";
import { Form } from "@/components/ui/form/form";
import { AuthCard } from "./auth-card";
import { callAuth, pageAfterSignIn } from "./session";

export function SignInPage() {
  return (
    <AuthCard title="Sign in">
      <Form
        disposable
        submitLabel="Sign in"
        onSubmit={(form) => callAuth("sign-in", { email: form.text("email"), password: form.raw("password") })}
        onSuccess={() => window.location.replace(pageAfterSignIn(window.location))}
      >
        <TextField name="email" type="email" label="Email" autoComplete="username" required autoFocus />
        <TextField name="password" type="password" label="Password" autoComplete="current-password" required />
      </Form>
      <div className="flex flex-col gap-1.5 border-t pt-4 text-xs text-muted">
        <p>No account, or a forgotten password? An admin can make you a link.</p>
        <p>
          On a new installation, open the link that the server printed when it started. If no admin can get in, run{" "}
          <code className="whitespace-nowrap">quittance reset-admin</code> there.
        </p>
      </div>
    </AuthCard>
  );
}
