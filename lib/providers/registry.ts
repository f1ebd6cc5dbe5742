import { adyen } from "./adyen/adyen";
import { bank, BANK } from "./bank/bank";
import { configurable } from "./configurable/configurable";
import type { Provider } from "./contract/provider";
import { mollie } from "./mollie/mollie";
import { paymentic } from "./paymentic/paymentic";
import { paypal } from "./paypal/paypal";
import { payu } from "./payu/payu";
import { przelewy24 } from "./przelewy24/przelewy24";
import { standard } from "./standard/standard";
import { stripe } from "./stripe/stripe";

export const PROVIDERS: Record<string, Provider> = {
  stripe,
  paypal,
  adyen,
  paymentic,
  payu,
  przelewy24,
  mollie,
  standard,
  configurable,
};

export function providerOf({ provider }: { provider: string }): Provider {
  const known = provider === BANK ? bank : PROVIDERS[provider];
  if (!known) throw new Error(`This release has no provider "${provider}".`);
  return known;
}
