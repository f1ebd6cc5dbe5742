import { mappingSchema } from "@/db/formats/mapping/schema";
import { configuredEvent } from "@/lib/providers/configurable/samples";
import type { Random } from "@/lib/providers/sampling/random";
import type { Story } from "@/lib/oversight/samples/stories";
import { paddle } from "@/lib/providers/configurable/preset-paddle";

const MAPPING = mappingSchema.parse(paddle);
const PRICES: [number, ...number[]] = [1900, 1900, 4900, 4900, 14_900];

/** A subscription that is paid, for a source with the Paddle preset. */
export function paddleSale(random: Random, at: Date): Pick<Story, "notifications" | "records"> {
  const [id, reference, gross] = [`txn_${random.hex(26)}`, `SUB-${random.hex(8).toUpperCase()}`, random.pick(PRICES)];
  const fee = 50 + Math.round(gross / 20);
  const event = (status: string, knownFee: string | null) =>
    configuredEvent(MAPPING, {
      event_id: `evt_${random.hex(26)}`,
      event_type: `transaction.${status}`,
      occurred_at: at.toISOString(),
      data: {
        id,
        status,
        currency_code: "USD",
        custom_data: { reference },
        details: { totals: { grand_total: String(gross), fee: knownFee } },
      },
    });
  return {
    notifications: [event("paid", null), event("completed", String(fee))],
    records: () => ({ settlements: [{ type: "paid", id, partId: id, reference, at, currency: "USD", gross, fee }] }),
  };
}
