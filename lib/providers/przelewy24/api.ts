import type { ProviderApi } from "../contract/api";
import { fieldsOf, refusal, send } from "./client";
import { dayOf } from "./history";
import { przelewy24Settings } from "./settings";

export const przelewy24Api: ProviderApi = {
  baseUrls: { live: "https://secure.przelewy24.pl/api/v1", test: "https://sandbox.przelewy24.pl/api/v1" },
  fields: {
    clientId: { label: "Merchant id", hint: "Only if it differs from the POS id.", optional: true },
    pointId: { label: "POS id", hint: "By default the same as your merchant id." },
    key: { label: "API key", hint: 'The panel calls it "klucz do raportów".' },
  },
  requiredBecause: "A payment is not yours until it has been verified at Przelewy24.",

  check({ clientId, pointId }) {
    if (!/^[1-9]\d{0,9}$/.test(pointId ?? "")) return "pointId: must be a number";
    return clientId === null || /^[1-9]\d{0,9}$/.test(clientId) ? undefined : "clientId: must be a number";
  },

  async test(access) {
    const reply = await send(access, "/testAccess");
    if (fieldsOf(reply)?.values.data !== true) throw refusal(reply);
    const today = dayOf(access.now().getTime());
    const hasHistory = Boolean(fieldsOf(await send(access, `/report/history?dateFrom=${today}&dateTo=${today}`)));
    const isUsed = przelewy24Settings.parse(access.settings).history === "enabled";
    if (hasHistory)
      return isUsed
        ? []
        : [
            "Your account has the transaction history. Enable it in this source's settings, and daily pulls will find lost payments.",
          ];
    return [
      isUsed
        ? "Przelewy24 refuses the transaction history, so daily pulls will fail. Ask it to enable that, or disable it in this source's settings."
        : "Your account lacks the transaction history, so only the monthly export can show a lost payment. Przelewy24 enables it on request.",
    ];
  },
};
