// What a rule says of a refund or a dispute beside its money. None of it can make a notification invalid.
import type { PartRule } from "@/db/formats/mapping/schema";
import { isConstant } from "@/db/formats/mapping/syntax";
import { PART_STATES, type PART_MEANINGS } from "@/db/formats/mapping/words";
import type { PartFact } from "../contract/facts";
import { textAt } from "./paths";
import { readTime, TIME_RULES, type TimeFormat } from "./time";

type Meaning = Exclude<(typeof PART_MEANINGS)[number], "ignore">;
type Standing = Pick<PartFact, "state" | "reason" | "bankReference" | "respondBy">;

const USUAL: Record<"refund" | "dispute", Record<Meaning, PartFact["state"]>> = {
  refund: { pending: "pending", moved: "succeeded", undone: "failed", moved_again: "succeeded" },
  dispute: { pending: "needs_response", moved: "withheld", undone: "won", moved_again: "lost" },
};

/** No text is a time in two of the formats. */
const anyTime = (text: string | undefined): number | undefined =>
  (Object.keys(TIME_RULES) as TimeFormat[]).map((format) => readTime(text, format)?.getTime()).find(Boolean);

export function standingOf(rule: PartRule, meaning: Meaning, payload: unknown): Standing {
  const { kind, states = {} } = rule;
  if (kind !== "refund" && kind !== "dispute") return {};
  const path = rule.state ?? rule.status;
  const word = textAt(path, payload) ?? "";
  const named = Object.hasOwn(states, word) ? states[word] : rule.state && isConstant(rule.state) ? word : undefined;
  const respondBy = anyTime(textAt(rule.respondBy, payload));
  const usual = USUAL[kind][meaning];
  return {
    state:
      PART_STATES[kind].find((state) => state === named) ??
      (usual === "withheld" && respondBy ? "needs_response" : usual),
    reason: textAt(rule.reason, payload),
    bankReference: textAt(rule.bankReference, payload),
    respondBy,
  };
}
