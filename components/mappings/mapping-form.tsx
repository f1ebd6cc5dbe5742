"use client";

import { Plus } from "lucide-react";
import { Button } from "@/components/ui/button";
import { TextField } from "@/components/ui/form/fields";
import { humanize } from "@/components/ui/format";
import { Section } from "@/components/ui/page";
import { PART_KINDS } from "@/db/formats/mapping/words";
import type { Draft } from "./draft";
import { ConditionFields, DraftFields } from "./draft-fields";
import { FetchFields } from "./fetch-fields";
import { RuleCard } from "./rule-card";
import { ACKNOWLEDGE_FIELDS, DELIVERY_FIELDS, TEST_MONEY_FIELDS } from "./specs";
import { VerifyFields } from "./verify-fields";

interface MappingFormProps {
  draft: Draft;
  /** `reshaped` says that fields were added or removed, so that they must be drawn afresh. */
  onChange: (draft: Draft, reshaped?: boolean) => void;
}

export function MappingForm({ draft, onChange }: MappingFormProps) {
  const { verify, delivery, acknowledge, rules } = draft;
  return (
    <>
      <Section title="1. Verify the sender" card>
        <TextField
          label="Provider's name"
          maxLength={60}
          defaultValue={draft.title}
          onChange={(event) => onChange({ ...draft, title: event.target.value.trim() || undefined })}
        />
        <VerifyFields verify={verify} onChange={(changed) => onChange({ ...draft, verify: changed })} />
        <FetchFields fetch={draft.fetch} onChange={(fetch, reshaped) => onChange({ ...draft, fetch }, reshaped)} />
      </Section>
      <Section
        title="2. Tell notifications apart"
        description={
          'A path is a field such as data.items[0].id or a header such as header:x-event-id. links[rel=up].href after "/" picks from a list and cuts the text. Of several paths with | between them, the first that has a value is used.'
        }
        card
      >
        <DraftFields
          at="delivery"
          specs={DELIVERY_FIELDS}
          values={delivery}
          onChange={(changed) => onChange({ ...draft, delivery: changed })}
        />
        <ConditionFields
          at="delivery.testWhen"
          specs={TEST_MONEY_FIELDS}
          condition={delivery.testWhen}
          onChange={(testWhen) => onChange({ ...draft, delivery: { ...delivery, testWhen } })}
        />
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
          {["payment", ...PART_KINDS, "fraud_warning", "ignore"].map((kind) => (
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
