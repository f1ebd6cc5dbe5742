import { newSecret } from "@/lib/oversight/samples/samplers";
import { ACCOUNTS } from "@/tools/fake-providers/accounts";
import { serve } from "./loopback";

/** A source that is connected to its provider's fake, if it has one. `address` fits a notification to that fake. */
export async function connectSource(app, provider, { account: name = provider, ...options } = {}) {
  const secret = newSecret(provider);
  const account = ACCOUNTS[name]?.({ secret, now: app.clock.now });
  const baseUrl = account && (await serve(account.listener));
  const api = account && { ...account.credentials, baseUrl };
  const settings = { ...account?.settings, ...options.settings };
  const source = await app.addSource(provider, { secret, api, ...options, settings });
  return { source, account, api, address: (one) => account?.readdress?.(one, baseUrl) ?? one };
}
