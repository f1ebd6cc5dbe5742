"use client";

import { use } from "react";
import { SelectField } from "@/components/ui/form/fields";
import { verification } from "@/db/formats/mapping/verification";
import { ALGORITHMS, ENCODINGS, HASH_ALGORITHMS, PUBLIC_KEY_ALGORITHMS } from "@/db/formats/mapping/words";
import type { Values } from "./draft";
import { DraftFields, FaultsContext, type FieldSpec } from "./draft-fields";
import { TIME_FORMATS } from "./specs";

const KEY_FORMS = [
  { value: "text", label: "As text" },
  { value: "hex", label: "Decoded from hex" },
  { value: "base64", label: "Decoded from base64" },
];

const TOLERANCE: FieldSpec = {
  name: "toleranceSeconds",
  label: "Tolerance",
  as: "number",
  hint: "Seconds; 0 accepts any age.",
};

const TIMESTAMP_FIELDS: FieldSpec[] = [
  { name: "timestampPrefix", label: "Timestamp prefix", as: "text", hint: "Such as t=" },
  { name: "timestampFormat", label: "Timestamp format", as: TIME_FORMATS },
  TOLERANCE,
];

const spelled = (algorithm: string) =>
  algorithm === "ed25519" ? "Ed25519" : algorithm.toUpperCase().replace("-SHA", " with SHA").replace("SHA", "SHA-");

const signingFields = (algorithms: readonly string[], { own = [] as FieldSpec[], secret = "" } = {}): FieldSpec[] => [
  { name: "signature", label: "Signature", as: "path", placeholder: "header:x-signature" },
  { name: "algorithm", label: "Algorithm", as: algorithms.map((value) => ({ value, label: spelled(value) })) },
  { name: "encoding", label: "Encoding", as: ENCODINGS },
  ...own,
  { name: "prefix", label: "Prefix", as: "text", hint: "Before the signature, such as sha256=" },
  { name: "separator", label: "Separator", as: "text", hint: "Between entries, as in t=1,v1=ab" },
  {
    name: "signed",
    label: "Signed text",
    as: "text",
    hint: `With ${secret}{body}, {timestamp}, {header:name} or {field:path}.`,
  },
  { name: "timestamp", label: "Timestamp", as: "path", hint: "If one is signed." },
];

const SIGNED = { signature: "header:x-signature" };

const METHODS: Record<string, { label: string; hint?: string; start?: Values; fields: FieldSpec[] }> = {
  hmac: {
    label: "HMAC signature",
    start: SIGNED,
    fields: signingFields(ALGORITHMS, { own: [{ name: "key", label: "Secret is used", as: KEY_FORMS }] }),
  },
  hash: {
    label: "Plain hash that includes the secret",
    start: SIGNED,
    fields: signingFields(HASH_ALGORITHMS, { secret: "{secret}, and " }),
  },
  public_key: {
    label: "RSA or Ed25519 signature",
    hint: "The source's secret must be the provider's public key.",
    start: SIGNED,
    fields: signingFields(PUBLIC_KEY_ALGORITHMS),
  },
  token: {
    label: "Shared token",
    start: { header: "x-token" },
    fields: [
      { name: "header", label: "Header", as: "text", placeholder: "x-callback-token" },
      { name: "prefix", label: "Prefix", as: "text", hint: "Before the token, such as Bearer and a space." },
    ],
  },
  basic: { label: "Basic authentication", hint: "The source's secret must be user:password.", fields: [] },
  standard: { label: "Standard Webhooks", fields: [TOLERANCE] },
  none: { label: "Not signed", hint: "The request only names a record, which is fetched and read.", fields: [] },
};

export function VerifyFields({ verify, onChange }: { verify: Values; onChange: (verify: Values) => void }) {
  const method = String(verify.method);
  const { hint, fields = [] } = METHODS[method] ?? {};
  const fault = use(FaultsContext)["verify.method"];
  return (
    <>
      <SelectField
        label="Method"
        options={Object.entries(METHODS).map(([value, { label }]) => ({ value, label }))}
        hint={fault ? <span className="text-danger">{`Method ${fault}.`}</span> : hint}
        value={method}
        onChange={({ target: { value } }) => onChange(verification.parse({ method: value, ...METHODS[value]?.start }))}
      />
      {fields.length > 0 && (
        <DraftFields
          key={method}
          at="verify"
          specs={verify.timestamp ? [...fields, ...TIMESTAMP_FIELDS] : fields}
          values={verify}
          onChange={onChange}
        />
      )}
    </>
  );
}
