import { Banner } from "@/components/ui/banner";
import { Time } from "@/components/ui/time";

/** Only two secrets count at a time, so a second rotation ends the overlap of the first. */
export function EarlierOverlap({ until }: { until: Date | null }) {
  if (!until) return null;
  return (
    <Banner tone="warning" title="The secret from before the last rotation stops working at once">
      It would work until <Time value={until} format="minute" />. Make sure that nothing still uses it.
    </Banner>
  );
}
