import type { BankColumns } from "@/db/formats/bank";
import { likelyColumns } from "@/lib/kernel/tables/suggest";

export type Field = keyof BankColumns;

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

export const suggestColumns = (headers: string[]) => likelyColumns<Field>(LIKELY_HEADERS, headers);
