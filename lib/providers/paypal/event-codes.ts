// What each of PayPal's transaction event codes means here. Its search and its downloads both go by them.
import { plainWord } from "@/lib/kernel/tables/sheet";
import type { Subject } from "../contract/row-types";

/** An authorisation, or a row that only describes another, moves nothing. */
export type RowSubject = Subject | "nothing";

const BY_CODE: Record<string, RowSubject> = {
  T1101: "payout",
  T1104: "funding",
  T1105: "reserve",
  T1106: "dispute",
  T1107: "refund",
  T1108: "fee",
  T1109: "fee",
  T1110: "reserve",
  T1111: "reserve",
  T1118: "dispute",
  T1201: "dispute",
  T1202: "dispute",
  T1205: "dispute",
  T1207: "dispute",
  T1208: "dispute",
};

const BY_GROUP: Record<string, RowSubject> = {
  T00: "capture",
  T01: "fee",
  T02: "conversion",
  T03: "funding",
  T04: "payout",
  T05: "adjustment",
  T06: "payout",
  T07: "funding",
  T08: "adjustment",
  T13: "nothing",
  T15: "reserve",
  T17: "payout",
  T19: "adjustment",
  T20: "adjustment",
  T21: "reserve",
  T98: "nothing",
};

export const subjectOfCode = (code: string): RowSubject | undefined =>
  /^T\d{4}$/.test(code) ? (BY_CODE[code] ?? BY_GROUP[code.slice(0, 3)]) : undefined;

/** The column Type, in English and German. Any other name is put to a person, once. */
const TYPE_NAMES: Record<string, string> = {
  T0000: `General Payment, Website Payment, Express Checkout Payment, Subscription Payment, Mobile Payment,
    Donation Payment, Mass Pay Payment, PreApproved Payment Bill User Payment, eBay Auction Payment,
    Shopping Cart Payment, Send Money, Allgemeine Zahlung, Website-Zahlung, PayPal Express-Zahlung, Handyzahlung,
    Einkauf, Geld senden`,
  T0100: "Chargeback Fee, Dispute Fee, Partner Fee, Payment Fee, Fee Reversal, Konfliktgebühr",
  T0200: `General Currency Conversion, User Initiated Currency Conversion, Allgemeine Währungsumrechnung,
    Währungsumrechnung durch Nutzer`,
  T0300: `Bank Deposit to PP Account, General Card Deposit, Reversal of ACH Deposit, Bankgutschrift auf PayPal-Konto,
    Allgemeine Gutschrift auf Kreditkarte, Rückbuchung von ACH-Gutschrift`,
  T0400: `General Withdrawal, User Initiated Withdrawal, General Card Withdrawal, Auto-sweep, Allgemeine Abbuchung,
    Von Nutzer eingeleitete Abbuchung, Allgemeine Abbuchung von Kreditkarte`,
  T0800: "General Bonus",
  T1101: "Reversal of ACH Withdrawal Transaction",
  T1106: "Payment Reversal",
  T1107: "Payment Refund, Rückzahlung",
  T1201: "Chargeback",
  T1202: "Chargeback Reversal",
  T1300: "General Authorization, Void of Authorization, Allgemeine Autorisierung",
  T1500: `General Account Hold, Account Hold for Open Authorization, Hold on Available Balance,
    Reversal of General Account Hold, Hold on Balance for Dispute Investigation,
    Cancellation of Hold for Dispute Resolution, General Hold, General Hold Release, Reserve Hold, Reserve Release,
    Payment Review Hold, Payment Review Release, Payment Hold, Payment Release, Allgemeine Einbehaltung,
    Freigabe allgemeiner Einbehaltung, Einbehaltung für offene Autorisierung, Rückbuchung allgemeiner Einbehaltung,
    Guthabeneinbehaltung für Konfliktlösung, Aufhebung der Guthabeneinbehaltung für Konfliktlösung`,
  T1900: "General Account Correction",
};

const SUBJECT_OF_TYPE = new Map(
  Object.entries(TYPE_NAMES).flatMap(([code, names]) =>
    names.split(",").map((name) => [plainWord(name), subjectOfCode(code)] as const),
  ),
);

export const subjectOfType = (name: string): RowSubject | undefined => SUBJECT_OF_TYPE.get(plainWord(name));
