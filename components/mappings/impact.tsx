import { Banner } from "@/components/ui/banner";
import { formatCount, plural } from "@/components/ui/format";
import type { Change, ImpactView } from "@/lib/intake/mappings/impact-view";

const TITLES: Record<Change, string> = {
  takenBack: "Taken back",
  otherIds: "Booked under other ids",
  otherFacts: "Rebooked",
  newlyRead: "Newly booked",
  falseRepeats: "No longer taken for repeats",
  unread: "Made exceptions; what they booked stays",
};

/** What a mapping would make of the stored notifications. */
export function Impact({ impact }: { impact: ImpactView }) {
  const { checked, complete, expired, listed } = impact;
  const changes = [...new Set(listed.map(({ change }) => change))];
  const among = `${complete ? "the" : "the latest"} ${plural(checked, "stored notification")}`;
  return (
    <>
      {changes.length === 0 && (
        <Banner tone="success">
          {checked === 0 ? "It changes nothing in the books." : `It changes nothing for ${among}.`}
        </Banner>
      )}
      {changes.map((change) => {
        const rows = listed.filter((row) => row.change === change);
        return (
          <section key={change} aria-label={TITLES[change]}>
            <h3 className="font-medium">
              {TITLES[change]}: {formatCount(impact[change])}
            </h3>
            <ul className="mt-1 flex flex-col gap-1 wrap-anywhere">
              {rows.map(({ externalId, before, after }, index) => (
                <li key={index}>
                  <span className="font-mono text-muted">{externalId}</span> {before} → {after}
                </li>
              ))}
              {impact[change] > rows.length && (
                <li className="text-muted">and {formatCount(impact[change] - rows.length)} more</li>
              )}
            </ul>
          </section>
        );
      })}
      {!complete && (
        <Banner tone="warning">
          These figures cover {among}. The older ones are replayed afterwards, and may move more money.
        </Banner>
      )}
      {expired > 0 && (
        <Banner tone="warning">
          The rules change for {plural(expired, "notification")} with no body left to read. Finance gets an exception
          with the amount in doubt.
        </Banner>
      )}
    </>
  );
}
