"use client";

import { Plus, X } from "lucide-react";
import { Button } from "@/components/ui/button";
import { Checkbox } from "@/components/ui/form/fields";
import type { Values } from "./draft";
import { ConditionFields, DraftFields, type FieldSpec } from "./draft-fields";

const USES = [
  { value: "supplies", label: "Is read in its place" },
  { value: "confirms", label: "Only confirms the request" },
];

const AUTHS = [
  { value: "bearer", label: "As a bearer token" },
  { value: "basic", label: "By Basic authentication" },
  { value: "header", label: "In a header of its own" },
];

const fetchFields = ({ auth }: Values): FieldSpec[] => [
  { name: "use", label: "The record", as: USES },
  { name: "id", label: "Id to fetch", as: "path", hint: "A field of the request." },
  { name: "baseUrl", label: "API address", as: "name", placeholder: "https://api.example.com" },
  { name: "testBaseUrl", label: "Address for tests", as: "name", hint: "If it differs." },
  { name: "path", label: "Record's path", as: "name", placeholder: "/v2/payments/{id}" },
  { name: "auth", label: "API key is sent", as: AUTHS, hint: "Enter it on the source's page." },
  ...(auth === "header"
    ? [{ name: "header", label: "Key's header", as: "name", placeholder: "x-api-key" } as const]
    : []),
  { name: "needs", label: "Every record has", as: "path", hint: "An answer without it is asked for again." },
];

const UNKNOWN_FIELDS: FieldSpec[] = [
  { name: "path", label: "Error field", as: "path", hint: "If an unknown id is answered with 200." },
  { name: "is", label: "Values that mean unknown", as: "words" },
];

const CONFIRMED_FIELDS: FieldSpec[] = [
  { name: "path", label: "Request's field", as: "path" },
  { name: "answer", label: "Must equal the record's", as: "path", placeholder: "the same path" },
];

interface FetchFieldsProps {
  fetch: Values | undefined;
  /** `reshaped` says that fields were added or removed, so that they must be drawn afresh. */
  onChange: (fetch: Values | undefined, reshaped?: boolean) => void;
}

export function FetchFields({ fetch, onChange }: FetchFieldsProps) {
  const confirms = (fetch?.confirms ?? []) as Values[];
  return (
    <>
      <Checkbox
        label="Fetch the provider's record before a request is believed"
        checked={fetch !== undefined}
        onChange={(event) => onChange(event.target.checked ? { use: "supplies", auth: "bearer" } : undefined)}
      />
      {fetch && (
        <>
          <DraftFields at="fetch" specs={fetchFields(fetch)} values={fetch} onChange={onChange} />
          <ConditionFields
            at="fetch.unknownWhen"
            specs={UNKNOWN_FIELDS}
            condition={fetch.unknownWhen}
            onChange={(unknownWhen) => onChange({ ...fetch, unknownWhen })}
          />
          {confirms.map((pair, place) => (
            <div key={place} className="flex items-start gap-2 rounded-md bg-canvas p-3">
              <div className="min-w-0 flex-1">
                <DraftFields
                  at={`fetch.confirms.${place}`}
                  specs={CONFIRMED_FIELDS}
                  values={pair}
                  onChange={(changed) => onChange({ ...fetch, confirms: confirms.with(place, changed) })}
                />
              </div>
              <Button
                size="sm"
                variant="ghost"
                icon={X}
                aria-label={`Remove confirmed field ${place + 1}`}
                onClick={() => onChange({ ...fetch, confirms: confirms.toSpliced(place, 1) }, true)}
              />
            </div>
          ))}
          <div>
            <Button icon={Plus} onClick={() => onChange({ ...fetch, confirms: [...confirms, {}] })}>
              Field to confirm
            </Button>
          </div>
        </>
      )}
    </>
  );
}
