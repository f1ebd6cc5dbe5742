"use client";

import { useState } from "react";
import { Checkbox, TextField } from "@/components/ui/form/fields";
import { MAX_PASSWORD_CHARS, MIN_PASSWORD_CHARS } from "@/lib/oversight/auth/password-rules";

export function NewPasswordField({ label }: { label: string }) {
  const [shown, setShown] = useState(false);
  return (
    <div className="flex flex-col gap-2">
      <TextField
        name="password"
        type={shown ? "text" : "password"}
        label={label}
        hint={`${MIN_PASSWORD_CHARS} characters or more. A few unrelated words do well.`}
        autoComplete="new-password"
        minLength={MIN_PASSWORD_CHARS}
        maxLength={MAX_PASSWORD_CHARS}
        required
      />
      <Checkbox label="Show what I type" checked={shown} onChange={(event) => setShown(event.target.checked)} />
    </div>
  );
}
