// One entry of a camt.053 statement, which is one line or a batch of them.
import type { Micros } from "@/db/micros";
import { sumOf } from "@/lib/kernel/money/amount";
import { Unreadable } from "@/lib/kernel/tables/unreadable";
import { decimalOf, joinWrapped, leadingDay, type Part } from "./part";

/** The texts under one element, by their path from it. An amount's currency is under the amount's path and `@`. */
export type Fields = Map<string, string[]>;

/** Banks pass on a payer's text in pieces of 35 or 140 characters. */
const PIECE_WIDTH = 35;

export const first = (fields: Fields, ...paths: string[]): string | undefined =>
  paths.map((path) => fields.get(path)?.[0]?.trim()).find(Boolean);

const all = (fields: Fields, ...paths: string[]): string[] => paths.flatMap((path) => fields.get(path) ?? []);

/** A reversal's indicator already says which way the money went. */
export function signed(digits: string | undefined, indicator: string | undefined, where: string): Micros {
  if (indicator !== "CRDT" && indicator !== "DBIT")
    throw new Unreadable(`${where} does not say whether it is a credit or a debit (CdtDbtInd).`);
  const amount = decimalOf(digits ?? "", where);
  if (amount < 0n) throw new Unreadable(`${where} has a negative amount, where CdtDbtInd should give the sign.`);
  return indicator === "DBIT" ? -amount : amount;
}

const partyOf = (detail: Fields, role: string) => ({
  name: first(detail, `RltdPties/${role}/Nm`, `RltdPties/${role}/Pty/Nm`),
  counterAccount: first(detail, `RltdPties/${role}Acct/Id/IBAN`, `RltdPties/${role}Acct/Id/Othr/Id`),
});

/** All that is kept of a `TxDtls`, since a batch may have thousands. */
export function readDetail(detail: Fields) {
  const amountPath = ["Amt", "AmtDtls/TxAmt/Amt"].find((path) => detail.has(path)) ?? "Amt";
  const structured = all(detail, "RmtInf/Strd/CdtrRefInf/Ref", "RmtInf/Strd/RfrdDocInf/Nb", "RmtInf/Strd/AddtlRmtInf");
  const written = joinWrapped(all(detail, "RmtInf/Ustrd"), PIECE_WIDTH);
  const remittance = [written, ...structured].filter(Boolean).join(", ") || (first(detail, "AddtlTxInf") ?? "");
  return {
    digits: first(detail, amountPath),
    currency: first(detail, `${amountPath}@`),
    indicator: first(detail, "CdtDbtInd"),
    remittance,
    endToEnd: first(detail, "Refs/EndToEndId")?.replace(/^NOTPROVIDED$/i, "") ?? "",
    reference: first(detail, "Refs/AcctSvcrRef"),
    debtor: partyOf(detail, "Dbtr"),
    creditor: partyOf(detail, "Cdtr"),
    isReturn: first(detail, "RtrInf/Rsn/Cd", "RtrInf/Rsn/Prtry") !== undefined,
  };
}
export type Detail = ReturnType<typeof readDetail>;

function particularsOf(entry: Fields, detail: Detail | undefined, amount: Micros) {
  const isReturn = detail?.isReturn === true || first(entry, "BkTxCd/Domn/Fmly/SubFmlyCd") === "RRTN";
  const reversal = isReturn || ["true", "1"].includes(first(entry, "RvslInd") ?? "");
  // A return names its parties as the transfer that it undoes did.
  const [usual, other] =
    amount > 0n !== isReturn ? [detail?.debtor, detail?.creditor] : [detail?.creditor, detail?.debtor];
  const party = reversal && !usual?.name && !usual?.counterAccount ? other : usual;
  const said = detail?.remittance || (first(entry, "AddtlNtryInf") ?? "");
  const endToEnd = detail && !said.includes(detail.endToEnd) ? detail.endToEnd : "";
  const reference = detail?.reference ?? first(entry, "AcctSvcrRef");
  return { ...party, text: [said, endToEnd].filter(Boolean).join(", "), reference, reversal };
}

interface Surroundings {
  part: Part;
  currency: string | undefined;
  closedOn: string | undefined;
  where: string;
}

/** The entry is what moved the balance. Its details stand in its place only if they add up to it. */
export function addEntry(entry: Fields, details: Detail[], { part, currency, closedOn, where }: Surroundings): void {
  if ((first(entry, "Sts", "Sts/Cd") ?? "BOOK") !== "BOOK") return;
  const indicator = first(entry, "CdtDbtInd");
  const amount = signed(first(entry, "Amt"), indicator, where);
  const own = first(entry, "Amt@") ?? currency;
  if (own !== currency) throw new Unreadable(`${where} is in ${own}, but its account is in ${currency}.`);
  const day = leadingDay(first(entry, "BookgDt/Dt", "BookgDt/DtTm", "ValDt/Dt", "ValDt/DtTm") ?? closedOn ?? "", where);

  const isItemized = details.length > 1 && details.every((detail) => detail.digits && detail.currency === own);
  const shares = isItemized ? details.map((detail) => signed(detail.digits, detail.indicator ?? indicator, where)) : [];
  if (isItemized && sumOf(shares) === amount)
    for (const [index, share] of shares.entries()) part.add(day, share, particularsOf(entry, details[index], share));
  else part.add(day, amount, particularsOf(entry, details.length === 1 ? details[0] : undefined, amount));
}
