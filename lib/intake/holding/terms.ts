import type { Verifier } from "@/lib/registers/sources/verifier";

/** One answer serves every request that names it, as a certificate does. */
export const servesMany = ({ provider }: Verifier): boolean => provider.proof?.keepsMs !== undefined;

/** Its requests carry a signature or a token, which is checked before the call or with its answer. */
export const isSigned = (verifier: Verifier): boolean =>
  servesMany(verifier) || verifier.provider.proof?.knowsSender?.(verifier.source.settings) === true;
