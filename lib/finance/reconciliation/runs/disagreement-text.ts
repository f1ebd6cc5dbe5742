import type { Disagreement } from "@/db/formats/reconciliation";
import { GAP_TITLES } from "../titles";

const spell = (count: number) => count.toLocaleString("en");

export const headlineOf = ({ gaps, compared }: Disagreement): string =>
  `It compared ${spell(compared)} payments, would raise about ${spell(gaps)} gaps, and has raised none of them.`;

export const disagreementText = (found: Disagreement): string =>
  [
    headlineOf(found),
    found.likelyCause,
    "",
    ...found.kinds.map(({ kind, count }) => `${GAP_TITLES[kind]}: about ${spell(count)}`),
    "",
    ...found.totals.map(
      ({ currency, official, ours }) =>
        `Paid in ${currency}: ${spell(official.count)} for ${official.paid} in the official records, ${spell(ours.count)} for ${ours.paid} here`,
    ),
    "",
    ...found.examples.map(({ lines, cause }) => (lines.length > 0 ? `Line ${lines.join(", ")}: ${cause}` : cause)),
  ].join("\n");
