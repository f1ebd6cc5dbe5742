"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useDeferredValue, useState, type ReactNode } from "react";
import { client, type Inputs } from "@/components/api/client";
import { Amount } from "@/components/ui/amount";
import { Checkbox, TextField } from "@/components/ui/form/fields";

const MAX_OFFERED = 5;

interface RecordPickerProps {
  name: string;
  label: string;
  hint: string;
  /** Whatever else the search depends on. */
  scope?: object;
  search: (q: string) => Promise<{ id: string; label: string; note: ReactNode }[]>;
}

function RecordPicker({ name, label, hint, scope, search }: RecordPickerProps) {
  const [typed, setTyped] = useState("");
  const q = useDeferredValue(typed.trim());
  const { data, error } = useQuery({
    queryKey: ["pick", name, q, scope],
    queryFn: () => search(q),
    placeholderData: keepPreviousData,
    gcTime: 0,
    staleTime: "static",
  });
  return (
    <fieldset className="flex min-w-0 flex-col gap-2">
      <legend className="sr-only">{label}</legend>
      <TextField
        type="search"
        label={`Find the ${label.toLowerCase()}`}
        hint={hint}
        value={typed}
        onChange={(event) => setTyped(event.target.value)}
      />
      <div className="card divide-y empty:hidden">
        {data?.map((option) => (
          <label
            key={option.id}
            className="flex cursor-pointer items-center gap-2.5 px-3 py-2 has-checked:bg-accent-soft"
          >
            <input type="radio" name={name} value={option.id} required />
            <span className="min-w-0 flex-1 truncate">{option.label}</span>
            {option.note}
          </label>
        ))}
        {(error ?? data?.length === 0) && (
          <p className="px-3 py-2 text-muted">{error?.message ?? "Nothing matches."}</p>
        )}
      </div>
    </fieldset>
  );
}

async function searchPayments(q: string, scope: Inputs["payments"]["list"]) {
  const { data } = await client.payments.list({ ...scope, q, status: "paid", limit: MAX_OFFERED });
  return data.map(({ id, externalId, reference, received, currency }) => ({
    id,
    label: reference ? `${externalId} (${reference})` : externalId,
    note: <Amount value={received} currency={currency} />,
  }));
}

async function searchInvoices(q: string) {
  const { data } = await client.invoices.list({ q, status: q ? undefined : "open", limit: MAX_OFFERED });
  return data.map(({ id, reference, mode, status, outstanding, currency }) => ({
    id,
    label: reference + (mode === "test" ? " (test)" : "") + (status === "canceled" ? " (canceled)" : ""),
    note: <Amount value={outstanding} currency={currency} />,
  }));
}

async function searchWallets(q: string) {
  const { data } = await client.wallets.list({ q, limit: MAX_OFFERED });
  return data.map(({ id, reference, mode, balance, currency }) => ({
    id,
    label: reference + (mode === "test" ? " (test)" : ""),
    note: <Amount value={balance} currency={currency} />,
  }));
}

export function WalletPicker() {
  return (
    <RecordPicker name="walletId" label="Wallet" hint="By reference. Each shows its balance." search={searchWallets} />
  );
}

/** Offers only payments that fit the invoice or wallet, if that is given. */
export function PaymentPicker({ fits }: { fits?: Pick<Inputs["payments"]["list"], "currency" | "mode"> }) {
  const [all, setAll] = useState(false);
  const scope = { currency: fits?.currency, mode: fits?.mode, unmatched: !all };
  return (
    <>
      <RecordPicker
        name="paymentId"
        label="Payment"
        hint="By id, reference, email or amount."
        scope={scope}
        search={(q) => searchPayments(q, scope)}
      />
      <Checkbox
        label="Also show those that already pay an invoice"
        checked={all}
        onChange={(event) => setAll(event.target.checked)}
      />
    </>
  );
}

export function InvoicePicker() {
  return (
    <RecordPicker
      name="invoiceId"
      label="Invoice"
      hint="By reference. Each shows what is still owed."
      search={searchInvoices}
    />
  );
}
