"use client";

import { useQuery } from "@tanstack/react-query";
import { api } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { useProviderOf, useProviders, type Provider, type Source } from "@/components/lookups/use-providers";
import { SourceReconciliation } from "@/components/reconciliation/source-reconciliation";
import { SourceRetention } from "@/components/retention/source-retention";
import { ModeBadge } from "@/components/ui/badge";
import { Banner } from "@/components/ui/banner";
import { ButtonLink } from "@/components/ui/button";
import { PageHeader, Section } from "@/components/ui/page";
import { QueryBoundary } from "@/components/ui/query-boundary";
import { Tabs, useTab } from "@/components/ui/tabs";
import { ConnectGuide } from "./connect-guide";
import { FurtherKeys } from "./further-keys";
import { SampleTrafficButton } from "./sample-traffic";
import { ArchivedBanner, ArchiveSection } from "./source-archive";
import { ApiCredentials, SigningSecret } from "./source-credentials";
import { SourceOverview } from "./source-overview";
import { GeneralSettings } from "./source-settings";

export function SourcePage({ slug }: { slug: string }) {
  const query = useQuery(api.sources.get.queryOptions({ input: { slug } }));
  const providers = useProviders();
  const provider = useProviderOf(query.data);
  return (
    <>
      <PageHeader
        title={query.data?.name ?? "Source"}
        back={{ href: "/sources", label: "Sources" }}
        badges={query.data && <ModeBadge mode={query.data.mode} always />}
        actions={
          <>
            {provider?.configured && <ButtonLink href={`/sources/${slug}/mapping`}>Mapping</ButtonLink>}
            {query.data && <SampleTrafficButton source={query.data} />}
          </>
        }
      />
      {query.data && <ArchivedBanner source={query.data} />}
      <QueryBoundary query={query}>
        {(source) => (
          <QueryBoundary query={providers}>
            {() =>
              source.provider === "bank" ? (
                <BankSource source={source} />
              ) : (
                provider && <SourceTabs source={source} provider={provider} />
              )
            }
          </QueryBoundary>
        )}
      </QueryBoundary>
    </>
  );
}

function BankSource({ source }: { source: Source }) {
  const isAdmin = useMe().can("admin");
  return (
    <div className="flex max-w-3xl flex-col gap-7">
      <Banner
        action={
          <>
            <ButtonLink href={`/payments?source=${source.slug}`}>Its payments</ButtonLink>
            <ButtonLink href="/bank/statements">Bank statements</ButtonLink>
          </>
        }
      >
        Customers&apos; transfers are booked under this source. They come from bank statements, so there is nothing to
        connect.
      </Banner>
      <SourceRetention slug={source.slug} />
      {isAdmin && <GeneralSettings source={source} />}
    </div>
  );
}

function SourceTabs({ source, provider }: { source: Source; provider: Provider }) {
  const tab = useTab(["overview", "connection", "settings"]);
  const isAdmin = useMe().can("admin");
  return (
    <Tabs {...tab} label="Source">
      {tab.value === "overview" && <SourceOverview source={source} provider={provider} />}
      {tab.value === "connection" && (
        <div className="flex max-w-3xl flex-col gap-7">
          <Section title="Connect the provider" card>
            <ConnectGuide provider={provider} url={source.url} />
          </Section>
          {isAdmin ? (
            <>
              <SigningSecret source={source} provider={provider} />
              <ApiCredentials source={source} provider={provider} />
              <FurtherKeys source={source} provider={provider} />
            </>
          ) : (
            <Banner>Only an admin can change the signing secret or the API key.</Banner>
          )}
        </div>
      )}
      {tab.value === "settings" && (
        <div className="flex max-w-3xl flex-col gap-7">
          {isAdmin ? (
            <GeneralSettings source={source} provider={provider} />
          ) : (
            <Banner>Only an admin can change the name and the owners.</Banner>
          )}
          <SourceReconciliation slug={source.slug} />
          <SourceRetention slug={source.slug} />
          {isAdmin && !source.archivedAt && source.provider !== "bank" && <ArchiveSection source={source} />}
        </div>
      )}
    </Tabs>
  );
}
