import type { Provider } from "./provider";

export const PROVIDERS: Record<string, Provider> = {};

export function providerOf({ provider }: { provider: string }): Provider {
  const known = PROVIDERS[provider];
  if (!known) throw new Error(`This release has no provider "${provider}".`);
  return known;
}
