"use client";

import { useEffect, useId, useRef, useState } from "react";
import { formatDecimal } from "../format";
import { decimalMark } from "../locale";
import { Field, type Labelled } from "./fields";
import { readAmount } from "./read-amount";

interface AmountFieldProps extends Labelled {
  name: string;
  /** A plain decimal, as the API gives it. */
  defaultValue?: string | null;
  currency?: string;
  required?: boolean;
  autoFocus?: boolean;
  className?: string;
}

const noAmount = () => `Type an amount such as ${formatDecimal("1234.50")}, with at most six decimals.`;
const AMBIGUOUS = "Choose below which amount you mean.";

/** Takes an amount however it is written, shows how it was read, and gives the form a plain decimal. */
export function AmountField({ name, label, hint, defaultValue, currency, className, ...input }: AmountFieldProps) {
  const opening = { text: defaultValue?.replace(".", decimalMark()) ?? "", chosen: defaultValue ?? undefined };
  const [typed, setTyped] = useState<{ text: string; chosen?: string }>();
  const { text, chosen } = typed ?? opening;
  const readings = typed ? readAmount(text) : [];
  const amount = chosen ?? (readings.length === 1 ? readings[0] : undefined);
  const fault = amount !== undefined || text.trim() === "" ? "" : readings.length > 1 ? AMBIGUOUS : noAmount();
  const spell = (value: string) => `${formatDecimal(value, currency)} ${currency ?? ""}`.trim();

  const id = useId();
  const element = useRef<HTMLInputElement>(null);
  useEffect(() => element.current?.setCustomValidity(fault), [fault]);
  useEffect(() => {
    const form = element.current?.form;
    const forget = () => setTyped(undefined);
    form?.addEventListener("reset", forget);
    return () => form?.removeEventListener("reset", forget);
  }, []);

  return (
    <Field label={label} hint={hint} name={name} className={className}>
      {(control) => (
        <>
          <input
            ref={element}
            inputMode="decimal"
            autoComplete="off"
            className="control tabular-nums"
            value={text}
            onChange={(event) => setTyped({ text: event.target.value })}
            {...control}
            {...input}
            aria-describedby={`${id} ${control["aria-describedby"]}`}
          />
          <input type="hidden" name={name} value={amount ?? ""} />
          <div id={id} aria-live="polite" className="text-xs empty:hidden">
            {readings.length > 1 ? (
              <fieldset>
                <legend className="font-medium text-warning">Which do you mean?</legend>
                {readings.map((reading) => (
                  <label key={reading} className="flex items-center gap-1.5 py-1">
                    <input
                      type="radio"
                      name={id}
                      checked={reading === chosen}
                      onChange={() => setTyped({ text, chosen: reading })}
                    />
                    {spell(reading)} ({reading.includes(".") ? "with decimals" : "thousands"})
                  </label>
                ))}
              </fieldset>
            ) : fault ? (
              <span className="text-danger">{fault}</span>
            ) : (
              typed && amount !== undefined && `Read as ${spell(amount)}`
            )}
          </div>
        </>
      )}
    </Field>
  );
}
