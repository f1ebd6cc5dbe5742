"use client";

import { Plus, Trash2, X } from "lucide-react";
import { useState } from "react";
import { Button } from "@/components/ui/button";
import { humanize } from "@/components/ui/format";
import { PART_MEANINGS, PART_STATES, PAYMENT_MEANINGS } from "@/db/formats/mapping/words";
import type { Values } from "./draft";
import { DraftFields, FaultsContext } from "./draft-fields";
import { CONDITION_FIELDS, ruleFields } from "./specs";

const PART_LABELS: Record<string, string> = {
  pending: "Not moved yet",
  moved: "Money moved",
  undone: "Failed or given back",
  moved_again: "Moved again after that",
};

interface StatusWordsProps {
  legend: string;
  meanings: readonly string[];
  statuses: Record<string, string>;
  onChange: (statuses: Record<string, string>) => void;
}

function StatusWords({ legend, meanings, statuses, onChange }: StatusWordsProps) {
  const [lists, setLists] = useState<Values>(() =>
    Object.fromEntries(
      meanings.map((meaning) => [meaning, Object.keys(statuses).filter((word) => statuses[word] === meaning)]),
    ),
  );
  const pairsOf = (from: Values) =>
    meanings.flatMap((meaning) => (from[meaning] as string[]).map((word) => [word, meaning] as const));
  const pairs = pairsOf(lists);
  const twice = pairs.filter(([word, meaning]) => pairs.some(([other, its]) => other === word && its !== meaning));
  const isPart = meanings === PART_MEANINGS;

  function change(next: Values) {
    setLists(next);
    // A word with two meanings gets neither, so that it ends as an exception and not as a guess.
    const all = pairsOf(next);
    onChange(
      Object.fromEntries(
        all.filter(([word, meaning]) => all.every(([other, its]) => other !== word || its === meaning)),
      ),
    );
  }

  return (
    <fieldset className="border-t pt-3">
      <legend className="float-left mb-2 w-full text-muted">{legend}</legend>
      <div className="clear-left">
        <FaultsContext
          value={Object.fromEntries(
            twice.map(([word, meaning]) => [`words.${meaning}`, `shares "${word}" with another status`]),
          )}
        >
          <DraftFields
            at="words"
            specs={meanings.map((name) => ({
              name,
              as: "words",
              label: (isPart && PART_LABELS[name]) || humanize(name),
            }))}
            values={lists}
            onChange={change}
          />
        </FaultsContext>
      </div>
    </fieldset>
  );
}

interface RuleCardProps {
  index: number;
  rule: Values;
  /** `reshaped` says that fields were added or removed, so that they must be drawn afresh. */
  onChange: (rule: Values, reshaped?: boolean) => void;
  onRemove: () => void;
}

export function RuleCard({ index, rule, onChange, onRemove }: RuleCardProps) {
  const title = `Rule ${index + 1}: ${String(rule.kind).replace("_", " ")}`;
  const when = (rule.when ?? []) as Values[];
  const isPath = (field: unknown) => typeof field === "string" && !field.trim().startsWith("=");
  const states = rule.kind === "refund" || rule.kind === "dispute" ? PART_STATES[rule.kind] : undefined;
  return (
    <div role="group" aria-label={title} className="card flex flex-col gap-3 p-4">
      <div className="flex items-start gap-2">
        <div className="min-w-0 flex-1">
          <h3 className="font-semibold">{title}</h3>
          {typeof rule.note === "string" && <p className="text-muted">{rule.note}</p>}
        </div>
        <Button size="sm" variant="ghost" icon={Plus} onClick={() => onChange({ ...rule, when: [...when, {}] })}>
          Condition
        </Button>
        <Button size="sm" variant="ghost" icon={Trash2} aria-label={`Remove rule ${index + 1}`} onClick={onRemove} />
      </div>
      {when.map((condition, place) => (
        <div key={place} className="flex items-start gap-2 rounded-md bg-canvas p-3">
          <div className="min-w-0 flex-1">
            <DraftFields
              at={`rules.${index}.when.${place}`}
              specs={CONDITION_FIELDS}
              values={condition}
              onChange={(changed) => onChange({ ...rule, when: when.with(place, changed) })}
            />
          </div>
          <Button
            size="sm"
            variant="ghost"
            icon={X}
            aria-label={`Remove condition ${place + 1}`}
            onClick={() => onChange({ ...rule, when: when.toSpliced(place, 1) }, true)}
          />
        </div>
      ))}
      <DraftFields at={`rules.${index}`} specs={ruleFields(rule.kind)} values={rule} onChange={onChange} />
      {isPath(rule.status) && (
        <StatusWords
          legend="The provider's words for each status, with commas between. Any other word becomes an exception."
          meanings={rule.kind === "payment" ? PAYMENT_MEANINGS : PART_MEANINGS}
          statuses={(rule.statuses ?? {}) as Record<string, string>}
          onChange={(statuses) => onChange({ ...rule, statuses })}
        />
      )}
      {states && isPath(rule.state ?? rule.status) && (
        <StatusWords
          legend="Optional: its words for how it stands. With any other word, the money tells."
          meanings={states}
          statuses={(rule.states ?? {}) as Record<string, string>}
          onChange={(words) => onChange({ ...rule, states: Object.keys(words).length > 0 ? words : undefined })}
        />
      )}
    </div>
  );
}
