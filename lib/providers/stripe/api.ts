import type { ProviderApi } from "../contract/api";
import { openStripeReader } from "./records-api";

const BASE_URL = "https://api.stripe.com";

export const stripeApi: ProviderApi = {
  baseUrls: { live: BASE_URL, test: BASE_URL },
  fields: {
    key: {
      label: "API key",
      hint: "A secret key, or a restricted one that may read Balance, Balance transaction sources, Charges, Disputes, Events, PaymentIntents and Payouts. Top-ups also write PaymentIntents.",
    },
  },
  async test(access) {
    const { sdk, read, mayRead } = await openStripeReader(access);
    await read(() => sdk.balanceTransactions.list({ limit: 1 }));
    const seesWarnings = await mayRead(() => sdk.radar.earlyFraudWarnings.list({ limit: 1 }));
    return seesWarnings
      ? []
      : ["This key may not read early fraud warnings, so a pull will not find one that was lost."];
  },
};
