import type { Operation, Schema } from "./document";

export interface Field {
  name: string;
  schema: Schema;
  required: boolean;
}

const variantsOf = (schema: Schema): Schema[] => (schema.anyOf ?? schema.oneOf)?.flatMap(variantsOf) ?? [schema];

export function describeType(schema: Schema): string {
  const names = variantsOf(schema).flatMap((variant) => {
    if ("const" in variant) return JSON.stringify(variant.const);
    if (variant.enum) return variant.enum.map((value) => JSON.stringify(value));
    if (variant.contentMediaType) return "file";
    if (variant.items) return `list of ${describeType(variant.items)}`;
    return variant.title ?? variant.format ?? variant.type ?? (variant.allOf ? "object" : "any");
  });
  return [...new Set(names)].join(" | ");
}

/** The fields of an object, or of a list's items: one set for each shape that it may take. */
export function shapesOf(schema: Schema): Field[][] {
  return variantsOf(schema).flatMap((variant) => {
    if (variant.items) return shapesOf(variant.items);
    if (variant.allOf) return [variant.allOf.flatMap(shapesOf).flat()];
    const fields = Object.entries(variant.properties ?? {}).map(([name, field]) => ({
      name,
      schema: field,
      required: variant.required?.includes(name) ?? false,
    }));
    return fields.length > 0 ? [fields] : [];
  });
}

/** The least that a call must send, with a placeholder where only the caller knows the value. */
function sampleOf(name: string, schema: Schema): unknown {
  const [variant = schema] = variantsOf(schema);
  if (variant.items) return [sampleOf(name, variant.items)];
  if (variant.properties) {
    const required = shapesOf(variant)[0]?.filter((field) => field.required) ?? [];
    return Object.fromEntries(required.map((field) => [field.name, sampleOf(field.name, field.schema)]));
  }
  const byType: Record<string, unknown> = { integer: 1, number: 1, boolean: true, object: {} };
  // A pasted example must not reach live money.
  if (variant.enum?.includes("test")) return "test";
  return variant.const ?? variant.enum?.[0] ?? byType[String(variant.type)] ?? `<${name}>`;
}

export function curlExample({ method, path, parameters = [], requestBody, security }: Operation, server: string) {
  const required = (place: string) => parameters.filter((each) => each.in === place && each.required);
  const query = required("query").map(({ name }) => `${name}=<${name}>`);
  const url = server + path.replace(/\{(\w+)\}/g, "<$1>") + (query.length > 0 ? `?${query.join("&")}` : "");
  const json = requestBody?.content["application/json"]?.schema;
  const form = requestBody?.content["multipart/form-data"]?.schema;
  const formFields = (form && !json && shapesOf(form)[0]?.filter((field) => field.required)) || [];
  return [
    `curl ${method === "GET" ? "" : `-X ${method} `}'${url}'`,
    ...(security ? [] : ['-H "Authorization: Bearer $QUITTANCE_API_KEY"']),
    ...required("header").map(({ name }) => `-H '${name}: <${name}>'`),
    ...(json ? ["-H 'Content-Type: application/json'", `-d '${JSON.stringify(sampleOf("body", json))}'`] : []),
    ...formFields.map(({ name, schema }) => `-F '${name}=${describeType(schema) === "file" ? "@" : ""}<${name}>'`),
  ].join(" \\\n  ");
}
