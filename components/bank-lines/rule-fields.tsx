"use client";

import { TextField } from "@/components/ui/form/fields";
import type { FormValues } from "@/components/ui/form/values";
import type { Line } from "./line";

export const readRule = (form: FormValues) => ({
  text: form.optional("text"),
  name: form.optional("name"),
  counterAccount: form.optional("counterAccount"),
});

/** Offers the surest sign that the line has: its account, else its sender, else the words with which its text begins. */
export function RuleFields({ like }: { like?: Pick<Line, "text" | "name" | "counterAccount"> }) {
  const account = like?.counterAccount ?? undefined;
  const name = account ? undefined : (like?.name ?? undefined);
  const text = (account ?? name) ? undefined : like?.text?.match(/\p{L}[^\d,(]{2,60}/u)?.[0].trim();
  return (
    <>
      <TextField
        name="text"
        label="Its text holds"
        hint="A line must meet all that you fill in. Case, accents and spaces do not count."
        defaultValue={text}
      />
      <TextField name="name" label="The other party's name holds" defaultValue={name} />
      <TextField name="counterAccount" label="The other party's account is" defaultValue={account} mono />
    </>
  );
}
