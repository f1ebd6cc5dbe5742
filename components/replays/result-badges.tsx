import { StatusBadge } from "@/components/ui/badge";
import { formatCount } from "@/components/ui/format";
import { RESULT_NAMES, RESULTS, type ResultCounts } from "./results";

export function ResultBadges({ counts }: { counts: ResultCounts }) {
  return RESULT_NAMES.filter((result) => counts[result]).map((result) => (
    <span key={result} className="mr-1.5">
      <StatusBadge
        status={result}
        tone={RESULTS[result].tone}
        label={`${formatCount(counts[result] ?? 0)} ${RESULTS[result].label.toLowerCase()}`}
      />
    </span>
  ));
}
