"use client";

import { client } from "@/components/api/client";
import type { Provider, Source } from "@/components/lookups/use-providers";
import { UserPicker } from "@/components/lookups/user-picker";
import { EditForm } from "@/components/ui/form/edit-form";
import { Checkbox, FieldRow, TextField } from "@/components/ui/form/fields";
import type { FormValues } from "@/components/ui/form/values";
import { Section } from "@/components/ui/page";
import { ProviderSettingFields, readProviderSettings } from "./provider-settings";

export function OwnerFields({ source }: { source?: Source }) {
  return (
    <FieldRow>
      <UserPicker
        name="supportOwnerId"
        label="Owner in support"
        hint="Gets its exceptions about delivery and invalid data."
        defaultValue={source?.supportOwnerId}
      />
      <UserPicker
        name="financeOwnerId"
        label="Owner in finance"
        hint="Gets its exceptions about money."
        access="finance"
        defaultValue={source?.financeOwnerId}
      />
    </FieldRow>
  );
}

export function readOwners(form: FormValues) {
  return { supportOwnerId: form.text("supportOwnerId"), financeOwnerId: form.text("financeOwnerId") };
}

export function GeneralSettings({ source, provider }: { source: Source; provider?: Provider }) {
  return (
    <Section title="General" card>
      <EditForm
        saved={source}
        read={(form) => ({
          name: form.text("name"),
          settings: provider && readProviderSettings(provider, form),
          referencesRepeat: form.checked("referencesRepeat"),
          ...readOwners(form),
        })}
        save={(changes) => client.sources.update({ slug: source.slug, ...changes })}
      >
        {(opened) => (
          <>
            <TextField name="name" label="Name" required defaultValue={opened.name} />
            <OwnerFields source={opened} />
            {provider && <ProviderSettingFields provider={provider} source={opened} />}
            <Checkbox
              name="referencesRepeat"
              label="References repeat by design"
              hint="As when they name a customer or a product. Two equal payments in a day are then not raised as paid twice."
              defaultChecked={opened.referencesRepeat}
            />
          </>
        )}
      </EditForm>
    </Section>
  );
}
