"use client";

import { Upload } from "lucide-react";
import { Button } from "@/components/ui/button";
import { TextArea } from "@/components/ui/form/fields";
import { FileDrop } from "@/components/ui/form/file-drop";
import { FormDialog } from "@/components/ui/form/form-dialog";
import type { Mapping } from "@/db/formats/mapping/schema";
import { importMapping } from "./draft";

export function ImportDialog({ onImport }: { onImport: (mapping: Mapping) => void }) {
  return (
    <FormDialog
      title="Import a mapping"
      description="It replaces what is in the editor. Nothing changes for the source until you save."
      trigger={<Button icon={Upload}>Import</Button>}
      submitLabel="Load into the editor"
      onSubmit={async (form) => importMapping((await form.file("file")?.text()) || form.text("json"))}
      onSuccess={onImport}
    >
      <FileDrop name="file" label="File" accept=".json,application/json" />
      <TextArea name="json" label="Or its JSON" mono rows={6} spellCheck={false} />
    </FormDialog>
  );
}
