import type { ProviderApi } from "../contract/api";
import { ApiFailure } from "../contract/records";
import { renewToken } from "../toolkit/token-api";
import { DISPUTES_FEATURE, lacksFeature, PAYPAL_TOKENS, SEARCH_FEATURE } from "./client";

const SCOPES = { "/reporting/search/read": SEARCH_FEATURE, "/disputes/read-seller": DISPUTES_FEATURE };

export const paypalApi: ProviderApi = {
  baseUrls: { live: "https://api-m.paypal.com", test: "https://api-m.sandbox.paypal.com" },
  fields: {
    clientId: { label: "Client id", hint: "Of the app that has the webhook." },
    key: { label: "Client secret", hint: `The app needs the features ${SEARCH_FEATURE} and ${DISPUTES_FEATURE}.` },
  },
  async test(access) {
    const granted = await renewToken(access, PAYPAL_TOKENS);
    if (!("value" in granted)) {
      const answer = granted.status ? `answered ${granted.status}` : "could not be reached";
      const hint = granted.status === 401 ? " A sandbox app's credentials work only for a test source." : "";
      throw new ApiFailure(`PayPal ${answer}: ${granted.detail}.${hint}`);
    }
    const scopes = granted.value.optionalText("scope") ?? "";
    return Object.entries(SCOPES).flatMap(([scope, feature]) => (scopes.includes(scope) ? [] : lacksFeature(feature)));
  },
};
