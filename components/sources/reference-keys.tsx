"use client";

import { useQueries } from "@tanstack/react-query";
import { api, client } from "@/components/api/client";
import { useAction } from "@/components/api/use-action";
import type { Source } from "@/components/lookups/use-providers";
import { Banner } from "@/components/ui/banner";
import { Button } from "@/components/ui/button";
import { TOP_UP_METADATA_KEY } from "@/lib/providers/stripe/top-up-key";

/** The text fields of every `metadata` object in a body. */
function metadataIn(body: string): [string, string][] {
  const found: [string, string][] = [];
  try {
    JSON.parse(body, (name, value: unknown) => {
      if (name === "metadata" && typeof value === "object" && value !== null)
        for (const [key, text] of Object.entries(value)) if (typeof text === "string") found.push([key, text]);
      return value;
    });
  } catch {
    // A body that is not JSON has no keys to offer.
  }
  return found;
}

/** Offers the keys that a source's first notifications carry, while none of them has the one that it looks for. */
export function ReferenceKeys({ source: { slug, settings }, ids }: { source: Source; ids: string[] }) {
  const { referenceKey, walletKey } = settings;
  const contents = useQueries({
    queries: ids.map((id) => api.notifications.content.queryOptions({ input: { id }, staleTime: "static" })),
  });
  const choose = useAction(
    (key: string) =>
      client.sources.update({ slug, settings: { referenceKey: key }, was: { settings: { referenceKey } } }),
    { success: "Saved. Replay the earlier notifications to give them their references too." },
  );
  const seen = new Map(contents.flatMap(({ data }) => metadataIn(data?.body ?? "")));
  const offered = [...seen].filter(([key]) => key !== walletKey && key !== TOP_UP_METADATA_KEY);
  if (contents.some(({ isPending }) => isPending) || offered.length === 0 || seen.has(String(referenceKey)))
    return null;
  return (
    <Banner title="Which of these is your order number?">
      <p>
        Quittance looks for the key <code>{String(referenceKey)}</code>, and the first notifications do not have it.
      </p>
      <div className="mt-2 flex flex-wrap gap-2">
        {offered.map(([key, example]) => (
          <Button key={key} size="sm" disabled={choose.isPending} onClick={() => choose.mutate(key)}>
            <span className="max-w-64 truncate">
              {key}: {example}
            </span>
          </Button>
        ))}
      </div>
    </Banner>
  );
}
