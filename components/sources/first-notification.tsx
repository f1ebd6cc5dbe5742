"use client";

import Link from "next/link";
import type { Provider, Source } from "@/components/lookups/use-providers";
import { IntakeHealth } from "@/components/rejections/intake-health";
import { Banner } from "@/components/ui/banner";
import { Section } from "@/components/ui/page";
import { ConnectGuide } from "./connect-guide";

/** Stands in for a source's overview until something arrives. */
export function FirstNotification({ source, provider }: { source: Source; provider: Provider }) {
  return (
    <>
      <Banner
        role="status"
        title={
          <span className="flex items-center gap-2">
            Waiting for the first notification
            <span className="size-2 animate-pulse rounded-full bg-accent" />
          </span>
        }
      >
        It shows here the moment it arrives. If the provider reports a 401, the{" "}
        <Link className="link" href={`/rejections?source=${source.slug}`}>
          rejections
        </Link>{" "}
        say why.
      </Banner>
      <Section title="Connect the provider" card>
        <ConnectGuide provider={provider} url={source.url} />
      </Section>
      <IntakeHealth source={source.slug} />
    </>
  );
}
