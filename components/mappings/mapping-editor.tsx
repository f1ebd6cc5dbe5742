"use client";

import { useQuery } from "@tanstack/react-query";
import { Download } from "lucide-react";
import { useMemo, useState } from "react";
import { api } from "@/components/api/client";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Select } from "@/components/ui/form/fields";
import { plural } from "@/components/ui/format";
import { mayDiscard, useUnsaved } from "@/components/ui/unsaved";
import type { Mapping } from "@/db/formats/mapping/schema";
import { checkDraft, exportMapping, type Draft } from "./draft";
import { FaultsContext } from "./draft-fields";
import { ImportDialog } from "./import-dialog";
import { MappingForm } from "./mapping-form";
import { NewerVersion } from "./newer-version";
import { SamplePanel } from "./sample-panel";
import { SaveDialog } from "./save-dialog";
import { UnfinishedWork } from "./unfinished-work";
import { VersionList, type Version } from "./version-list";

function download(slug: string, mapping: Mapping): void {
  const href = `data:application/json;charset=utf-8,${encodeURIComponent(exportMapping(mapping))}`;
  Object.assign(document.createElement("a"), { href, download: `${slug}.mapping.json` }).click();
}

export function MappingEditor({ slug, current }: { slug: string; current: Version }) {
  const presets = useQuery(api.mappings.presets.queryOptions()).data?.data ?? [];
  const [saved, setBase] = useState({ version: current.version, mapping: current.mapping });
  // A mapping that was sent for approval gets its version only when it is approved.
  const base = exportMapping(saved.mapping) === exportMapping(current.mapping) ? current : saved;
  const [{ draft, drawing }, setEdited] = useState<{ draft: Draft; drawing: number }>({
    draft: current.mapping,
    drawing: 0,
  });
  const { mapping, triable, faults } = useMemo(() => checkDraft(draft), [draft]);
  const unsaved = !mapping || exportMapping(mapping) !== exportMapping(base.mapping);
  const isInUse = mapping && exportMapping(mapping) === exportMapping(current.mapping);
  const faultCount = Object.keys(faults).length;
  useUnsaved(unsaved, "The mapping has changes that are not saved. Discard them?");

  const change = (next: Draft, reshaped = false) => setEdited({ draft: next, drawing: drawing + Number(reshaped) });

  function openVersion(version: Version) {
    if (!mayDiscard()) return;
    setBase(current);
    change(version.mapping, true);
  }

  return (
    <>
      <UnfinishedWork slug={slug} />
      {current.version > base.version && (
        <NewerVersion
          current={current}
          draft={draft}
          onOpen={() => openVersion(current)}
          onKeep={() => setBase(current)}
        />
      )}
      <div className="z-10 -my-2 flex flex-wrap items-center gap-2 bg-surface py-2 md:sticky md:top-12">
        <Select
          aria-label="Start from a preset"
          placeholder="Start from a preset…"
          options={presets.map(({ name, title }) => ({ value: name, label: title }))}
          value=""
          onChange={(event) =>
            mayDiscard() && change(presets.find(({ name }) => name === event.target.value)?.mapping ?? draft, true)
          }
        />
        <ImportDialog onImport={(imported) => change(imported, true)} />
        <Button icon={Download} disabled={!mapping} onClick={() => mapping && download(slug, mapping)}>
          Export
        </Button>
        <span className="ml-auto flex items-center gap-2">
          {unsaved && (
            <Badge tone={faultCount > 0 ? "danger" : "warning"}>
              {faultCount > 0 ? `${plural(faultCount, "field")} to correct` : "Not saved"}
            </Badge>
          )}
          {!unsaved && !isInUse && <Badge tone="warning">Not in use</Badge>}
          {mapping && (unsaved || !isInUse) ? (
            <SaveDialog
              slug={slug}
              mapping={mapping}
              basedOn={base.version}
              onSaved={(version) => setBase({ version, mapping })}
            />
          ) : (
            <Button variant="primary" disabled>
              Save…
            </Button>
          )}
        </span>
      </div>
      <div className="@container">
        <div className="grid grid-cols-1 items-start gap-8 @4xl:grid-cols-[minmax(0,1fr)_26rem]">
          <div className="min-w-0 @4xl:sticky @4xl:top-26 @4xl:order-last @4xl:max-h-[calc(100dvh-7.5rem)] @4xl:overflow-y-auto">
            <SamplePanel slug={slug} mapping={triable} partial={!mapping} fetches={draft.fetch !== undefined} />
          </div>
          <div className="flex min-w-0 flex-col gap-7">
            <FaultsContext value={faults}>
              <MappingForm key={drawing} draft={draft} onChange={change} />
            </FaultsContext>
            <VersionList slug={slug} onOpen={openVersion} />
          </div>
        </div>
      </div>
    </>
  );
}
