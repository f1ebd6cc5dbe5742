// A first offer of a column for each field. A person confirms it.
import type { BankColumns } from "@/db/formats/bank";
import { plainWord } from "@/lib/kernel/tables/sheet";

export type Field = keyof BankColumns;

/** The likeliest patterns first. An earlier field keeps a header that a later one would fit too. */
const LIKELY_HEADERS: Record<Field, RegExp[]> = {
  date: [
    /^(booking|booked|posting|posted|completed)(date|on)$|^buchungs(tag|datum)$|^dataksiegowania$|^boekdatum$/,
    /^(transaction)?date$|^dat(a|um)(operacji|transakcji)?$|^fecha/,
    /date|datum|^data/,
  ],
  balance: [/balance|^saldo|kontostand|^solde/],
  direction: [/^(creditdebit|debitcredit|cdtdbtind|drcr|crdr|afbij|sollhaben|direction)/],
  credit: [/^(credit|moneyin|paidin|deposits?|haben|uznani[ae]|wplywy?)(amount|[a-z]{3})?$/],
  debit: [/^(debit|moneyout|paidout|withdrawals?|soll|obciazeni[ae]|wydatki)(amount|[a-z]{3})?$/],
  amount: [
    /^(amount|kwota|betrag|bedrag|umsatz|montant|importe)([a-z]{3}|operacji|transakcji)?$/,
    /^(amount|kwota|betrag)/,
  ],
  currency: [/^(currency|ccy|waluta|wa?e?hrung|munt|devise|moneda)$/],
  text: [
    /^(verwendungszweck|tytul|remittance|paymentreference|mededeling|narrative|purpose)/,
    /^(description|omschrijving|opis|details|text|memo|libelle|concepto|reference$)/,
  ],
  moreText: [/^(description|opis|memo|reference$|buchungstext|kundenreferenz)/],
  counterAccount: [
    /^(counterparty|payer|sender|other).*(account|iban)|^tegenrekening|(rachunek|rachunku|konto|konta).*(nadawc|kontrahent)/,
    /^(kontonummeriban|iban)$/,
  ],
  name: [
    /^(counterparty|payer|payee|sender|name|naam|nadawca|kontrahent|danekontrahenta|auftraggeber|beguenstigter|begunstigter)/,
  ],
  account: [/^(account|accountnumber|auftragskonto|rekening|rachunek|numerrachunku)$/],
  reference: [/^(transactionid|bankreference|id|fitid|nrtransakcji|numerreferencyjny)$/],
};

export function suggestColumns(headers: string[]): Partial<Record<Field, string>> {
  const free = new Set(headers);
  const suggested: Partial<Record<Field, string>> = {};
  for (const [field, patterns] of Object.entries(LIKELY_HEADERS) as [Field, RegExp[]][]) {
    const header = patterns.map((pattern) => [...free].find((name) => pattern.test(plainWord(name)))).find(Boolean);
    if (header && free.delete(header)) suggested[field] = header;
  }
  const { amount, credit, debit, ...others } = suggested;
  return credit && debit && !amount ? { ...others, credit, debit } : { ...others, ...(amount && { amount }) };
}
