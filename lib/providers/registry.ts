import { adyen } from "./adyen/adyen";
import { configurable } from "./configurable/configurable";
import type { Provider } from "./contract/provider";
import { paymentic } from "./paymentic/paymentic";
import { standard } from "./standard/standard";
import { stripe } from "./stripe/stripe";

export const PROVIDERS: Record<string, Provider> = { stripe, adyen, paymentic, standard, configurable };

export function providerOf({ provider }: { provider: string }): Provider {
  const known = PROVIDERS[provider];
  if (!known) throw new Error(`This release has no provider "${provider}".`);
  return known;
}
