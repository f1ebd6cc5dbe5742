import type { Provider } from "@/components/lookups/use-providers";
import { TextField } from "@/components/ui/form/fields";
import type { FormValues } from "@/components/ui/form/values";

export const SECRET_INPUT = { type: "password", autoComplete: "new-password", mono: true } as const;

export type Api = NonNullable<Provider["api"]>;

interface ApiFieldsProps {
  api: Api;
  /** The path of the credentials in the operation's input, so that a refusal finds its field. */
  path?: string;
  values?: { clientId?: string | null; pointId?: string | null; key?: string } | null;
  /** A key is stored, and stays if none is typed. */
  hasKey?: boolean;
  optional?: boolean;
}

/** The credentials that a provider says it needs, under its own names. */
export function ApiFields({ api, path = "api", values, hasKey, optional }: ApiFieldsProps) {
  return api.fields.map(({ name, label, hint, optional: mayBeEmpty }) => {
    const isKept = name === "key" && hasKey;
    return (
      <TextField
        key={name}
        name={`${path}.${name}`}
        label={label}
        hint={isKept ? "Leave it empty to keep the stored key. A new address needs it again." : hint}
        required={!(isKept || mayBeEmpty || optional)}
        defaultValue={values?.[name] ?? ""}
        {...(name === "key" ? SECRET_INPUT : { mono: true })}
      />
    );
  });
}

export const ApiAddressField = ({ value }: { value?: string | null }) => (
  <TextField
    name="api.baseUrl"
    label="API address"
    hint="Leave it empty for the provider's own."
    type="url"
    defaultValue={value ?? ""}
  />
);

export const readCredentials = (form: FormValues, path = "api") => ({
  key: form.optional(`${path}.key`),
  clientId: form.optional(`${path}.clientId`) ?? null,
  pointId: form.optional(`${path}.pointId`) ?? null,
});

export const readApi = (form: FormValues) => ({
  ...readCredentials(form),
  baseUrl: form.optional("api.baseUrl") ?? null,
});
