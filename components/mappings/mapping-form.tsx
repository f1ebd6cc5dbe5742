"use client";

import { Plus } from "lucide-react";
import { Button } from "@/components/ui/button";
import { Choices } from "@/components/ui/form/choices";
import { TextField } from "@/components/ui/form/fields";
import { humanize } from "@/components/ui/format";
import { Section } from "@/components/ui/page";
import { mappingSchema } from "@/db/formats/mapping/schema";
import { PART_KINDS } from "@/db/formats/mapping/words";
import type { Draft, Values } from "./draft";
import { DraftFields } from "./draft-fields";
import { RuleCard } from "./rule-card";
import {
  ACKNOWLEDGE_FIELDS,
  DELIVERY_FIELDS,
  HMAC_FIELDS,
  STANDARD_FIELDS,
  TEST_MONEY_FIELDS,
  TIMESTAMP_FIELDS,
  TOKEN_FIELDS,
} from "./specs";

const METHODS = [
  { value: "hmac", label: "HMAC signature" },
  { value: "token", label: "Shared token" },
  { value: "standard", label: "Standard Webhooks" },
] as const;

const STARTS = { hmac: { signature: "header:x-signature" }, token: { header: "x-token" }, standard: {} };

function verifyFields({ method, timestamp }: Values) {
  if (method === "hmac") return timestamp ? [...HMAC_FIELDS, ...TIMESTAMP_FIELDS] : HMAC_FIELDS;
  return method === "token" ? TOKEN_FIELDS : STANDARD_FIELDS;
}

interface MappingFormProps {
  draft: Draft;
  /** `reshaped` says that fields were added or removed, so that they must be drawn afresh. */
  onChange: (draft: Draft, reshaped?: boolean) => void;
}

export function MappingForm({ draft, onChange }: MappingFormProps) {
  const { verify, delivery, acknowledge, rules } = draft;
  const method = METHODS.find(({ value }) => value === verify.method)?.value ?? "hmac";
  return (
    <>
      <Section title="1. Verify the sender" card>
        <TextField
          label="Provider's name"
          maxLength={60}
          defaultValue={draft.title}
          onChange={(event) => onChange({ ...draft, title: event.target.value.trim() || undefined })}
        />
        <Choices
          label="Method"
          options={METHODS}
          value={method}
          onChange={(chosen) =>
            onChange({ ...draft, verify: mappingSchema.shape.verify.parse({ method: chosen, ...STARTS[chosen] }) })
          }
        />
        <DraftFields
          key={method}
          at="verify"
          specs={verifyFields(verify)}
          values={verify}
          onChange={(changed) => onChange({ ...draft, verify: changed })}
        />
      </Section>
      <Section
        title="2. Tell notifications apart"
        description="A path is a field such as data.items[0].id or a header such as header:x-event-id. Of several paths with | between them, the first that has a value is used."
        card
      >
        <DraftFields
          at="delivery"
          specs={DELIVERY_FIELDS}
          values={delivery}
          onChange={(changed) => onChange({ ...draft, delivery: changed })}
        />
        <TestMoney delivery={delivery} onChange={(changed) => onChange({ ...draft, delivery: changed })} />
      </Section>
      <Section
        title="3. Read the money"
        description="Every rule that matches is applied. An event type that no rule names is ignored."
      >
        {rules.map((rule, index) => (
          <RuleCard
            key={index}
            index={index}
            rule={rule}
            onChange={(changed, reshaped) => onChange({ ...draft, rules: rules.with(index, changed) }, reshaped)}
            onRemove={() => onChange({ ...draft, rules: rules.toSpliced(index, 1) }, true)}
          />
        ))}
        <div className="flex flex-wrap gap-2">
          {["payment", ...PART_KINDS, "ignore"].map((kind) => (
            <Button
              key={kind}
              icon={Plus}
              aria-label={`Add ${kind} rule`}
              onClick={() => onChange({ ...draft, rules: [...rules, { kind }] })}
            >
              {humanize(kind)}
            </Button>
          ))}
        </div>
      </Section>
      <Section title="4. Acknowledge" card>
        <DraftFields
          at="acknowledge"
          specs={ACKNOWLEDGE_FIELDS}
          values={acknowledge}
          onChange={(changed) => onChange({ ...draft, acknowledge: changed })}
        />
      </Section>
    </>
  );
}

function TestMoney({ delivery, onChange }: { delivery: Values; onChange: (delivery: Values) => void }) {
  const isEmpty = ({ path, is }: Values) => path === undefined && !(Array.isArray(is) && is.length > 0);
  return (
    <DraftFields
      at="delivery.testWhen"
      specs={TEST_MONEY_FIELDS}
      values={(delivery.testWhen ?? {}) as Values}
      onChange={(testWhen) => onChange({ ...delivery, testWhen: isEmpty(testWhen) ? undefined : testWhen })}
    />
  );
}
