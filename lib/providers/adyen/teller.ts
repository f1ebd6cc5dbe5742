import { later } from "@/lib/kernel/durations";
import type { SimulatedNotification } from "../sampling/notification";
import type { SettlementRow } from "../sampling/official";
import { ANSWER_WITHIN_MS, ENDINGS } from "../sampling/plot";
import { shopperOf } from "../sampling/shopper";
import type { Teller } from "../sampling/teller";
import { adyenEvent } from "./samples";

/** The row that an event gets in the settlement report, and the way its money goes. */
const SETTLED_AS: Record<string, [type: string, sign: 1 | -1]> = {
  CAPTURE: ["Settled", 1],
  REFUND: ["Refunded", -1],
  CHARGEBACK: ["Chargeback", -1],
  CHARGEBACK_REVERSED: ["ChargebackReversed", 1],
};

function shopperData(reference: string) {
  const { name, email, id, card } = shopperOf(reference);
  return {
    cardHolderName: name,
    shopperEmail: email,
    shopperReference: `shopper-${id.slice(0, 6)}`,
    cardSummary: card.last4,
  };
}

export const adyenTeller: Teller = {
  currencies: ["EUR", "EUR", "GBP"],
  endings: ENDINGS,
  troubles: ["disputed"],
  mangled: (id) => adyenEvent("AUTHORISATION", id.slice(0, 16).toUpperCase(), 4200, { currency: "EUX" }),
  tell({ ending, amount, fee, refunds, currency, reference, at, random }) {
    const settlements: SettlementRow[] = [];
    const newId = () => random.hex(16).toUpperCase();
    const [id, disputeId] = [newId(), newId()];
    const notifications: SimulatedNotification[] = [];
    const say = (code: string, pspReference: string, value: number, success = true) => {
      const originalReference = pspReference === id ? undefined : id;
      const options = {
        currency,
        success,
        originalReference,
        merchantReference: reference,
        at: at(notifications.length),
        ...(code === "AUTHORISATION" && {
          reason: success ? "" : "Not enough balance",
          additionalData: shopperData(reference),
        }),
        ...(code === "CHARGEBACK" && {
          reason: "Merchandise/Services Not Received",
          additionalData: { defensePeriodEndsAt: later(at(0), ANSWER_WITHIN_MS).toISOString() },
        }),
      };
      notifications.push(adyenEvent(code, pspReference, value, options));
      const [type, sign] = SETTLED_AS[code] ?? [];
      if (!type || !sign) return;
      const money = { currency, gross: sign * value, fee: code === "CAPTURE" ? fee : 0 };
      settlements.push({ type, id, partId: pspReference, reference, at: options.at, ...money });
    };
    if (ending === "failed" || ending === "retried") say("AUTHORISATION", id, amount, false);
    if (ending !== "failed") {
      say("AUTHORISATION", id, amount);
      say("CAPTURE", newId(), amount);
    }
    for (const refund of refunds) say("REFUND", newId(), refund);
    if (ending.startsWith("dispute")) say("CHARGEBACK", disputeId, amount);
    if (ending === "dispute_won") say("CHARGEBACK_REVERSED", disputeId, amount);
    if (ending === "dispute_won") say("ISSUER_RESPONSE_TIMEFRAME_EXPIRED", disputeId, amount);
    if (ending === "dispute_lost") say("DISPUTE_DEFENSE_PERIOD_ENDED", disputeId, amount);
    return { externalId: id, fee: 0, notifications, records: () => ({ settlements }) };
  },
};
