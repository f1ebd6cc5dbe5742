"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Plus, X } from "lucide-react";
import { useRef, useState, type KeyboardEvent } from "react";
import { api, type Inputs, type Outputs } from "@/components/api/client";
import { Amount } from "@/components/ui/amount";
import { Button } from "@/components/ui/button";
import { AmountField } from "@/components/ui/form/amount-field";
import { TextField } from "@/components/ui/form/fields";
import type { FormValues } from "@/components/ui/form/values";
import { formatAmount } from "@/components/ui/format";
import { toDecimal, toMicros } from "@/db/micros";
import { least, magnitudeOf, parseAmount, sumOf } from "@/lib/kernel/money/amount";
import { currencyDigits } from "@/lib/kernel/money/currencies";
import { spellShare, type Line, type Share } from "./line";

type Candidate = Outputs["bankLines"]["targets"]["targets"][number];

const fieldOf = ({ id }: Share): string => `amount-${id}`;

export const readShares = (form: FormValues, shares: Share[]): Inputs["bankLines"]["match"]["shares"] =>
  shares.map((share) => ({ kind: share.kind, id: share.id, amount: form.text(fieldOf(share)) }));

interface ShareFieldsProps {
  line: Line;
  shares: Share[];
  onChange: (shares: Share[]) => void;
}

export function ShareFields({ line, shares, onChange }: ShareFieldsProps) {
  const { id, currency } = line;
  const isCredit = !line.amount.startsWith("-");
  const [typed, setTyped] = useState("");
  const [edited, setEdited] = useState<Record<string, string>>({});
  const [isFocused] = useState(shares.length === 0);
  const fields = useRef<HTMLDivElement>(null);
  const q = typed.trim();
  const query = useQuery(
    api.bankLines.targets.queryOptions({ input: { id, q }, enabled: q !== "", placeholderData: keepPreviousData }),
  );
  const offered = q
    ? (query.data?.targets.filter((target) => !shares.some((share) => share.id === target.id)) ?? [])
    : [];
  const left =
    magnitudeOf(toMicros(line.amount)) -
    sumOf(shares.map((share) => parseAmount(edited[fieldOf(share)] ?? share.amount) ?? 0n));
  const spell = (micros: bigint) => formatAmount(toDecimal(micros), currency);

  function add({ kind, id, label, amount }: Candidate) {
    const wanted =
      amount === null || toMicros(amount) === 0n || kind === "payout" ? left : least(toMicros(amount), left);
    onChange([...shares, { kind, id, label, amount: wanted > 0n ? toDecimal(wanted, currencyDigits(currency)) : "" }]);
    setTyped("");
    fields.current?.querySelector<HTMLElement>("[type=search]")?.focus();
  }
  function addFirst(event: KeyboardEvent) {
    // With nothing chosen, a stray Enter would book the whole line as an unallocated payment.
    if (event.key !== "Enter" || (q === "" && shares.length > 0) || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    if (offered[0] && !query.isPlaceholderData) add(offered[0]);
  }
  /** An amount field hands on its plain decimal a moment after it is typed. */
  const noteAmounts = () =>
    setTimeout(() => {
      const inputs = fields.current?.querySelectorAll<HTMLInputElement>("input[type=hidden]") ?? [];
      setEdited(Object.fromEntries([...inputs].map(({ name, value }) => [name, value])));
    });

  return (
    <div ref={fields} className="flex flex-col gap-3" onChange={noteAmounts}>
      {shares.map((share) => (
        <div key={share.id} className="flex items-start gap-2">
          <AmountField
            className="flex-1"
            name={fieldOf(share)}
            label={spellShare(share)}
            defaultValue={share.amount}
            currency={currency}
            required
          />
          <Button
            className="mt-6"
            variant="ghost"
            icon={X}
            aria-label={`Remove ${share.label}`}
            onClick={() => {
              onChange(shares.filter((other) => other !== share));
              noteAmounts();
            }}
          />
        </div>
      ))}
      <TextField
        type="search"
        label={isCredit ? "Add an invoice, a wallet or a payout" : "Add the transfer that it returns, or a payout"}
        hint="By reference or name. Enter adds the first that is found."
        autoFocus={isFocused}
        value={typed}
        onChange={(event) => setTyped(event.target.value)}
        onKeyDown={addFirst}
      />
      <div className="card divide-y empty:hidden">
        {offered.map((target) => (
          <button
            key={target.id}
            type="button"
            className="flex w-full items-center gap-2.5 px-3 py-2 text-left hover:bg-subtle"
            onClick={() => add(target)}
          >
            <Plus className="text-muted" />
            <span className="min-w-0 flex-1 truncate">
              {spellShare(target)} <span className="text-muted">{target.about}</span>
            </span>
            {target.amount && <Amount value={target.amount} currency={currency} />}
          </button>
        ))}
        {q !== "" && offered.length === 0 && (query.error ?? !query.isFetching) && (
          <p className="px-3 py-2 text-muted">{query.error?.message ?? `Nothing in ${currency} matches.`}</p>
        )}
      </div>
      <p role="status" className={left === 0n ? "text-muted" : "font-medium text-warning"}>
        {left === 0n && "All of the line is placed."}
        {left < 0n && `That is ${spell(-left)} more than the line.`}
        {left > 0n &&
          `${spell(left)} is left.${isCredit && !shares.some(({ kind }) => kind === "payout") ? " It is booked as an unallocated payment." : ""}`}
      </p>
    </div>
  );
}
