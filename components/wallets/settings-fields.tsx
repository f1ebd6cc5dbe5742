"use client";

import { useState } from "react";
import { useSources } from "@/components/lookups/source-filter";
import { useProviders } from "@/components/lookups/use-providers";
import { AmountField } from "@/components/ui/form/amount-field";
import { FieldRow, SelectField, Switch, TextField } from "@/components/ui/form/fields";
import type { FormValues } from "@/components/ui/form/values";
import { SIMULATIONS } from "@/lib/books/wallets/top-ups/simulations";
import type { Wallet } from "./status";

export const SIMULATION_OPTIONS = Object.entries(SIMULATIONS).map(([value, label]) => ({ value, label }));

const useChargingProviders = () => useProviders().data?.filter(({ canCharge }) => canCharge) ?? [];

/** The sources that can charge a wallet of this mode. */
export function useProcessorOptions(mode: Wallet["mode"]) {
  const charging = useChargingProviders().map(({ name }) => name);
  return (useSources().data?.data ?? [])
    .filter((source) => source.mode === mode && charging.includes(source.provider) && source.api && !source.archivedAt)
    .map(({ slug, name }) => ({ value: slug, label: name }));
}

export function readSettings(form: FormValues) {
  const limits = {
    floor: form.optional("floor"),
    spendingLimit: form.optional("spendingLimit") ?? null,
    graceDays: form.number("graceDays"),
  };
  const field = (name: string) => form.optional(`topUp.${name}`);
  const topUp = {
    enabled: form.checked("topUp.enabled"),
    source: field("source"),
    customer: field("customer"),
    paymentMethod: field("paymentMethod"),
    target: field("target"),
    dailyCap: field("dailyCap") ?? null,
    monthlyCap: field("monthlyCap") ?? null,
  };
  return { ...limits, topUp: topUp.target === undefined ? undefined : topUp };
}

function ProcessorFields({ mode, topUp }: { mode: Wallet["mode"]; topUp?: Wallet["topUp"] }) {
  const options = useProcessorOptions(mode);
  const providers = useChargingProviders()
    .map(({ title }) => title)
    .join(" or ");
  const real = topUp?.simulated ? undefined : topUp;
  const [source, setSource] = useState(real?.source ?? "");
  const maySimulate = mode === "test" && !real;
  // Its own source stays a choice after losing its API key, or no other setting could be saved.
  if (real && !options.some(({ value }) => value === real.source))
    options.push({ value: real.source, label: real.source });
  return (
    <>
      <SelectField
        name="topUp.source"
        label="Charged through"
        hint={
          options.length === 0 && !maySimulate && providers && `Add a source for ${providers} with an API key first.`
        }
        placeholder={maySimulate ? "The simulated processor" : "Choose a source"}
        required={!maySimulate}
        options={options}
        value={source}
        onChange={(event) => setSource(event.target.value)}
      />
      {maySimulate && !source ? (
        <SelectField
          name="topUp.paymentMethod"
          label="A charge"
          options={SIMULATION_OPTIONS}
          defaultValue={topUp?.paymentMethod}
        />
      ) : (
        <FieldRow>
          <TextField
            name="topUp.customer"
            label="Customer"
            placeholder="cus_…"
            defaultValue={real?.customer}
            mono
            required
          />
          <TextField
            name="topUp.paymentMethod"
            label="Payment method"
            placeholder="pm_…"
            defaultValue={real?.paymentMethod}
            mono
            required
          />
        </FieldRow>
      )}
    </>
  );
}

export function SettingsFields({ mode, wallet }: { mode: Wallet["mode"]; wallet?: Wallet }) {
  const topUp = wallet?.topUp;
  const [enabled, setEnabled] = useState(topUp?.enabled ?? false);
  return (
    <>
      <FieldRow>
        <AmountField
          name="floor"
          defaultValue={wallet?.floor}
          label="Floor"
          hint={wallet ? "The balance counts as low here." : "For USD, 20 if empty."}
        />
        <AmountField
          name="spendingLimit"
          defaultValue={wallet?.spendingLimit}
          label="Spending limit"
          hint="A month. None if empty."
        />
        <TextField
          name="graceDays"
          type="number"
          min={0}
          max={90}
          label="Days of grace"
          hint="For an unpaid charge, also one that is unpaid now."
          defaultValue={wallet?.graceDays ?? 7}
        />
      </FieldRow>
      <Switch
        name="topUp.enabled"
        label="Top up automatically"
        hint={wallet && !topUp?.enabled && "If it is at its floor now, it is charged as soon as you save."}
        checked={enabled}
        onChange={(event) => setEnabled(event.target.checked)}
      />
      {(enabled || topUp) && (
        <>
          <ProcessorFields key={mode} mode={mode} topUp={topUp} />
          <FieldRow>
            <AmountField
              name="topUp.target"
              defaultValue={topUp?.target}
              label="Target"
              hint="What a top-up refills to."
              required
            />
            <AmountField
              name="topUp.dailyCap"
              defaultValue={topUp?.ownCaps.daily ? topUp.dailyCap : null}
              label="Cap in 24 hours"
              hint="10 targets if empty."
            />
            <AmountField
              name="topUp.monthlyCap"
              defaultValue={topUp?.ownCaps.monthly ? topUp.monthlyCap : null}
              label="Cap in 30 days"
              hint="50 targets if empty."
            />
          </FieldRow>
        </>
      )}
    </>
  );
}
