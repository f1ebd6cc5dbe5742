import { likelyColumns } from "@/lib/kernel/tables/suggest";
import type { Mapping } from "./mapping";

type Field = keyof NonNullable<Mapping["columns"]>;

const LIKELY_HEADERS: Record<Field, RegExp[]> = {
  parentId: [
    /^(parent|original|related|referencetxn|referencetransaction).*(id|ref|reference)$/,
    /^zugehorig|^pomocniczynumer|(pierwotn|nadrzedn|powiazan)/,
  ],
  id: [
    /^(transaction|payment|psp)?id$|^(id|identyfikator|numer|nr)(transakcji|platnosci)?$|^transaktions?(id|nr|code)$/,
    /^(transaction|payment|psp)?reference$/,
  ],
  refunded: [/refunded|zwrot|erstatt/],
  feeCurrency: [/^(fee|commission)currency$|^walutaprowizji$/],
  fee: [/^(fees?|commission|prowizja|oplata|gebuhr)$/],
  currency: [/^(currency|ccy|waluta|wahrung|devise|moneda)|currency$/],
  // A payment is booked gross, so a net amount is never offered.
  amount: [/gross|brut/, /^(?!.*(net|fee|prowizj))(amount|total|value(?!date)|kwota|wartosc|betrag|montant|importe)/],
  credit: [/^(credit|moneyin|paidin|haben|ma|uznani[ae]|wplywy?)(amount)?$/],
  debit: [/^(debit|moneyout|paidout|soll|winien|obciazeni[ae]|wydatki)(amount)?$/],
  zone: [/^(timezone|zeitzone|strefaczasowa)$/],
  date: [/date|created|paidat|^data|datum|fecha/, /time|czas/],
  time: [/^(time|uhrzeit|godzina|heure|hora)$/],
  type: [/^(transaction|record|entry)?(type|typ)$|^(typ|rodzaj)(operacji|transakcji)$/],
  status: [/^(status|state|stan|statut|estado)$/, /status/],
  reference: [/^(order|external|merchant|invoice)(id|ref|number)|zamowieni|^rechnungsnummer$/],
  email: [/^(customer|buyer|payer)?email(address|klienta)?$/],
  customerName: [/^(customer|buyer|payer)name$|^imieinazwisko$|^kundenname$/],
};

export const suggestColumns = (headers: string[]) => likelyColumns<Field>(LIKELY_HEADERS, headers);
