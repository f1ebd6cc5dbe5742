import type { Source } from "@/db/schema/sources";
import { Refusal } from "@/lib/kernel/refusal";
import { PROVIDERS } from "@/lib/providers/registry";

interface Given {
  secret?: string | null;
  headers?: Record<string, string>;
  originals?: boolean;
}

/** Refuses settings that an endpoint with the format `provider` cannot have for this source. */
export function checkHandler(source: Source, { secret, headers = {}, originals }: Given, now: Date): void {
  const provider = PROVIDERS[source.provider];
  if (!provider) throw new Refusal(422, `source: ${source.slug} gets no notifications to pass on`);
  if (originals)
    throw new Refusal(422, "originals: is for the format quittance. The format provider sends only those.");
  if (typeof secret === "string") {
    const fault = provider.sender.cannotSign?.(source.settings)
      ? "No secret can sign for this source, so its requests are passed on as they came."
      : secret === ""
        ? "The secret is empty."
        : provider.checkSecret(secret, source.settings, source.mode);
    if (fault) throw new Refusal(422, `secret: ${fault}`);
  }
  const blank = { headers: {}, body: Buffer.from("{}") };
  const signing = provider.sender.sign(blank, "00".repeat(32), now, source.settings).headers;
  const taken = Object.keys(headers).find((name) => Object.hasOwn(signing, name.toLowerCase()));
  if (taken) throw new Refusal(422, `headers.${taken}: carries the provider's signature, which Quittance sets`);
}
