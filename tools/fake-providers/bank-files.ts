// Writes bank statements as banks do, for the demo, the benchmarks and the tests.

export interface BankEntry {
  day: string;
  /** In hundredths, and negative for a debit. */
  cents: number;
  text: string;
  name?: string;
  account?: string;
  reference?: string;
  reversal?: boolean;
}

export interface BankDays {
  account: string;
  currency: string;
  firstDay: string;
  lastDay: string;
  opening: number;
  entries: BankEntry[];
}

export const closingOf = ({ opening, entries }: BankDays): number =>
  entries.reduce((sum, { cents }) => sum + cents, opening);

const decimal = (cents: number): string => (Math.abs(cents) / 100).toFixed(2);
const piecesOf = (text: string, width: number): string[] => text.match(new RegExp(`.{1,${width}}`, "g")) ?? [];

/** With the German subfields, whose text is cut every 27 characters and then wrapped every 65. */
export function mt940(days: BankDays): string {
  const short = (day: string) => day.slice(2).replaceAll("-", "");
  const amount = (cents: number) => decimal(cents).replace(".", ",");
  const balance = (cents: number, day: string) =>
    `${cents < 0 ? "D" : "C"}${short(day)}${days.currency}${amount(cents)}`;
  const lines = days.entries.map(({ day, cents, text, name = "", account, reference, reversal }) => {
    const mark = reversal ? (cents < 0 ? "RC" : "RD") : cents < 0 ? "D" : "C";
    const subfields = [
      ...piecesOf(text, 27).map((piece, index) => `?${20 + index}${piece}`),
      account ? `?31${account}` : "",
      ...piecesOf(name, 27).map((piece, index) => `?${32 + index}${piece}`),
    ];
    const information = piecesOf(`166?00${subfields.join("")}`, 65).join("\r\n");
    return `:61:${short(day)}${short(day).slice(2)}${mark}${amount(cents)}NTRFNONREF${reference ? `//${reference}` : ""}\r\n:86:${information}`;
  });
  const head = [":20:STARTUMS", `:25:${days.account}`, ":28C:0", `:60F:${balance(days.opening, days.firstDay)}`];
  return head.concat(lines, `:62F:${balance(closingOf(days), days.lastDay)}`, "-", "").join("\r\n");
}

const tag = (name: string, content: string | undefined): string => (content ? `<${name}>${content}</${name}>` : "");
const escaped = (text = ""): string => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");

export function camt(days: BankDays): string {
  const amount = (cents: number) =>
    `<Amt Ccy="${days.currency}">${decimal(cents)}</Amt>${tag("CdtDbtInd", cents < 0 ? "DBIT" : "CRDT")}`;
  const balance = (code: string, cents: number, day: string) =>
    tag("Bal", `<Tp><CdOrPrtry><Cd>${code}</Cd></CdOrPrtry></Tp>${amount(cents)}<Dt><Dt>${day}</Dt></Dt>`);
  const entries = days.entries.map(({ day, cents, text, name, account, reference, reversal }) => {
    const role = cents < 0 ? "Cdtr" : "Dbtr";
    const parties = tag(role, tag("Nm", escaped(name))) + tag(`${role}Acct`, tag("Id", tag("IBAN", account)));
    const details = tag("RltdPties", parties) + tag("RmtInf", tag("Ustrd", escaped(text)));
    const booked = `${reversal ? "<RvslInd>true</RvslInd>" : ""}<Sts>BOOK</Sts><BookgDt><Dt>${day}</Dt></BookgDt>`;
    return tag(
      "Ntry",
      amount(cents) + booked + tag("AcctSvcrRef", reference) + tag("NtryDtls", tag("TxDtls", details)),
    );
  });
  const head = [
    '<?xml version="1.0" encoding="UTF-8"?>',
    '<Document xmlns="urn:iso:std:iso:20022:tech:xsd:camt.053.001.02"><BkToCstmrStmt><Stmt>',
    `<Id>${days.lastDay}</Id><Acct><Id><IBAN>${days.account}</IBAN></Id><Ccy>${days.currency}</Ccy></Acct>`,
    balance("OPBD", days.opening, days.firstDay),
    balance("CLBD", closingOf(days), days.lastDay),
  ];
  return head.concat(entries, "</Stmt></BkToCstmrStmt></Document>", "").join("\n");
}
