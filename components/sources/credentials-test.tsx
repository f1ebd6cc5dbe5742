"use client";

import { useEffect, useRef } from "react";
import { client } from "@/components/api/client";
import { useAction } from "@/components/api/use-action";
import type { Source } from "@/components/lookups/use-providers";
import { Banner } from "@/components/ui/banner";
import { Button } from "@/components/ui/button";

/** Tries a source's API credentials at the provider: at once for a source that was just added, else on request. */
export function CredentialsTest({ source: { slug, providerTitle }, atOnce }: { source: Source; atOnce?: boolean }) {
  const test = useAction(() => client.calls.testCredentials({ slug }));
  const isDue = useRef(atOnce);
  useEffect(() => {
    if (isDue.current) test.mutate();
    isDue.current = false;
  });
  return (
    <>
      {test.data?.results.map(({ key, works, notes }) => (
        <Banner
          key={key}
          role="status"
          tone={!works ? "danger" : notes.length > 0 ? "warning" : "success"}
          title={`${key ? `${key}: ` : ""}${works ? `${providerTitle} accepts the credentials` : "The credentials did not work"}`}
        >
          {notes.map((note) => (
            <p key={note}>{note}</p>
          ))}
        </Banner>
      ))}
      <Button className="self-start" pending={test.isPending} onClick={() => test.mutate()}>
        Test the credentials
      </Button>
    </>
  );
}
