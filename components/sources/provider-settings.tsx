import type { Provider, Source } from "@/components/lookups/use-providers";
import { Checkbox, SelectField, TextField } from "@/components/ui/form/fields";
import type { FormValues } from "@/components/ui/form/values";
import { humanize } from "@/components/ui/format";

/** As much of JSON Schema as the providers' own options use. */
interface Property {
  type?: string;
  title?: string;
  description?: string;
  enum?: string[];
  default?: unknown;
}

/** A provider's own settings. A configurable one has none here, since its mapping has an editor of its own. */
function propertiesOf({ settings, configured }: Provider) {
  return configured ? [] : Object.entries((settings.properties ?? {}) as Record<string, Property>);
}

const isNumber = ({ type }: Property) => type === "integer" || type === "number";

/** A new source is asked only what its first payment needs: the choices, and where the order number is. */
export function ProviderSettingFields({
  provider,
  source,
  asksReference,
}: {
  provider: Provider;
  source?: Source;
  asksReference?: boolean;
}) {
  const asked = propertiesOf(provider).filter(
    ([key, property]) => source ?? property.enum ?? (asksReference && key === "referenceKey"),
  );
  return asked.map(([key, property]) => {
    const field = { name: `settings.${key}`, label: property.title ?? humanize(key), hint: property.description };
    const value = source ? source.settings[key] : property.default;
    if (property.type === "boolean") return <Checkbox key={key} {...field} defaultChecked={value === true} />;
    const defaultValue = typeof value === "string" || typeof value === "number" ? value : undefined;
    if (property.enum) return <SelectField key={key} {...field} options={property.enum} defaultValue={defaultValue} />;
    return <TextField key={key} {...field} type={isNumber(property) ? "number" : "text"} defaultValue={defaultValue} />;
  });
}

export function readProviderSettings(provider: Provider, form: FormValues) {
  const entries = propertiesOf(provider).map(([key, property]): [string, unknown] => {
    const read = property.type === "boolean" ? form.checked : isNumber(property) ? form.number : form.optional;
    return [key, read(`settings.${key}`) ?? null];
  });
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}
