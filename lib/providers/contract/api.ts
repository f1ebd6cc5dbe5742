// How a provider's API is reached, and what a source must be given for it.
import type { Mode } from "@/db/columns";
import type { ApiAccess, Credentials } from "./records";

export interface CredentialField {
  /** The provider's own name for it. */
  label: string;
  /** Where to find it. */
  hint?: string;
  optional?: boolean;
}

export interface ProviderApi {
  baseUrls: Record<Mode, string>;
  /** Only `key` is a secret, and it is never optional. */
  fields: { clientId?: CredentialField; pointId?: CredentialField; key: CredentialField };
  /** Why a source cannot do without credentials, as a sentence, if it cannot. */
  requiredBecause?: string;
  /** What is wrong with their form, such as a test key for a live source. It begins with the field: `key: ...`. */
  check?(credentials: Credentials, mode: Mode): string | undefined;
  /**
   * Tries the credentials with calls that change nothing, and throws `ApiFailure` if they do not work. Gives what they
   * are not allowed to do, in sentences.
   */
  test(access: ApiAccess): Promise<string[]>;
}
