"use client";

import { useRouter } from "next/navigation";
import { useState } from "react";
import { client } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { useSources } from "@/components/lookups/source-filter";
import { useProviders, type Provider } from "@/components/lookups/use-providers";
import { readReportFields, ReportFields } from "@/components/reconciliation/report-fields";
import { useOrigin } from "@/components/serving/served";
import { Banner } from "@/components/ui/banner";
import { Choices } from "@/components/ui/form/choices";
import { FieldRow, TextField } from "@/components/ui/form/fields";
import { Form } from "@/components/ui/form/form";
import { PageHeader, Section } from "@/components/ui/page";
import { QueryBoundary } from "@/components/ui/query-boundary";
import type { Mode } from "@/db/columns";
import { readApi } from "./api-fields";
import { ConnectGuide } from "./connect-guide";
import { NewSourceKeys } from "./new-source-keys";
import { ProviderSettingFields, readProviderSettings } from "./provider-settings";
import { OwnerFields, readOwners } from "./source-settings";

const MODES = [
  { value: "test", label: "Test", hint: "Kept apart from live money. Takes samples." },
  { value: "live", label: "Live", hint: "Real money. The mode cannot be changed later." },
] as const;

/** Letters that are not a plain letter with an accent, and so do not come apart. */
const LATIN: Record<string, string> = {
  ł: "l",
  đ: "d",
  ð: "d",
  ħ: "h",
  ı: "i",
  ø: "o",
  ß: "ss",
  æ: "ae",
  œ: "oe",
  þ: "th",
};

const slugOf = (name: string) =>
  name
    .toLowerCase()
    .normalize("NFKD")
    .replace(/\P{ASCII}/gu, (letter) => LATIN[letter] ?? letter)
    .replace(/\p{Mark}/gu, "")
    .replace(/[^a-z0-9]+/g, "-")
    .replace(/^-|-$/g, "")
    .slice(0, 64);

export function NewSourcePage() {
  const providers = useProviders();
  const isAdmin = useMe().can("admin");
  return (
    <>
      <PageHeader
        title="Add a source"
        back={{ href: "/sources", label: "Sources" }}
        description="One provider account that sends to one URL."
      />
      {isAdmin ? (
        <QueryBoundary query={providers}>{(known) => <NewSourceForm providers={known} />}</QueryBoundary>
      ) : (
        <Banner>Only an admin can add a source.</Banner>
      )}
    </>
  );
}

function NewSourceForm({ providers }: { providers: Provider[] }) {
  const router = useRouter();
  const [chosenTitle, setChosenTitle] = useState<string>();
  const [mode, setMode] = useState<Mode>("test");
  const [typed, setTyped] = useState<{ name?: string; slug?: string }>({});
  const origin = useOrigin();
  const existing = useSources().data?.data ?? [];
  const provider = providers.find(({ title }) => title === chosenTitle) ?? providers[0];
  if (!provider) return null;
  const needsMapping = provider.configured && !provider.preset;
  const name = typed.name ?? `${needsMapping ? "Provider" : provider.title} ${mode}`;
  const slug = typed.slug ?? slugOf(name);
  const taken = existing.some((source) => source.slug === slug);
  const url = new URL(`./${encodeURIComponent(slug)}`, existing[0]?.url ?? `${origin}/api/hooks/`).href;

  return (
    <Form
      className="max-w-3xl gap-7"
      submitLabel="Add source"
      onSubmit={async (form) => {
        const api = readApi(form);
        const hasApi = Object.values(api).some(Boolean);
        const source = await client.sources.create({
          provider: provider.name,
          mode,
          name,
          slug,
          secret: form.optional("secret"),
          api: hasApi ? api : undefined,
          settings: readProviderSettings(provider, form) ?? { preset: provider.preset },
          ...readOwners(form),
          ...(mode === "live" && readReportFields(form)),
        });
        const isToTest = hasApi && !form.checked("madeUp");
        return `/sources/${source.slug}${needsMapping ? "/mapping" : isToTest ? "?test=credentials" : ""}`;
      }}
      onSuccess={(href) => router.push(href)}
    >
      <Section title="1. Choose the provider" card>
        <Choices
          label="Provider"
          options={providers.map(({ title }) => ({ value: title, label: title }))}
          value={provider.title}
          onChange={setChosenTitle}
        />
        <Choices label="Mode" options={MODES} value={mode} onChange={setMode} />
        <FieldRow>
          <TextField
            name="name"
            label="Name"
            required
            value={name}
            onChange={(event) => setTyped({ ...typed, name: event.target.value })}
          />
          <TextField
            name="slug"
            label="Slug"
            hint="The last part of its URL. It cannot be changed later."
            mono
            required
            value={slug}
            onChange={(event) => setTyped({ ...typed, slug: event.target.value })}
          />
        </FieldRow>
        <ProviderSettingFields key={provider.title} provider={provider} asksReference={mode === "live"} />
      </Section>
      <Section title="2. Give the provider this URL" card>
        {taken ? (
          <Banner tone="warning">
            Another source has the slug {slug}. Choose another, so that this one gets a URL of its own.
          </Banner>
        ) : (
          <ConnectGuide provider={provider} url={url} />
        )}
      </Section>
      <Section title="3. Enter its keys" card>
        <NewSourceKeys key={provider.title} provider={provider} mode={mode} />
      </Section>
      <Section title="4. Name its owners" card>
        <OwnerFields />
      </Section>
      {mode === "live" && (
        <Section
          title="5. Say who is told of differences"
          description="Optional. You can change this later in the source's settings."
          card
        >
          <ReportFields />
        </Section>
      )}
    </Form>
  );
}
