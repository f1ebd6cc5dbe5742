"use client";

import { Paperclip } from "lucide-react";
import { client, restUrl } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { TextArea } from "@/components/ui/form/fields";
import { FileDrop } from "@/components/ui/form/file-drop";
import type { FormValues } from "@/components/ui/form/values";
import { formatBytes } from "@/components/ui/format";

export function EvidenceFields() {
  return (
    <>
      <TextArea
        name="evidence"
        label="Evidence"
        hint="Text or a link, such as a ticket. An attachment will do instead."
        rows={2}
      />
      <FileDrop name="file" label="Attachment" hint="Up to 25 MiB." />
    </>
  );
}

export function requireEvidence(form: FormValues) {
  if (!form.optional("evidence") && !form.file("file")) throw new Error("Give evidence: some text, a link or a file.");
}

/** Uploads the form's file, if it has one. */
export async function readEvidence(form: FormValues) {
  const file = form.file("file");
  return { evidence: form.optional("evidence"), fileId: file && (await client.files.upload({ file })).id };
}

const WEB_ADDRESS = /(https?:\/\/[^\s<>"]*[^\s<>".,;:)])/;

/** A person's words, with their web addresses as links. */
export function Prose({ text }: { text: string }) {
  return (
    <span className="whitespace-pre-wrap wrap-anywhere">
      {text.split(WEB_ADDRESS).map((part, index) =>
        index % 2 === 0 ? (
          part
        ) : (
          <a key={index} href={part} target="_blank" rel="noreferrer" className="link underline">
            {part}
          </a>
        ),
      )}
    </span>
  );
}

export function FileLink({ file }: { file: { id: string; name: string; size: number } }) {
  const { can } = useMe();
  return (
    <span className="inline-flex max-w-full items-center gap-1.5">
      <Paperclip className="size-3.5 shrink-0" />
      {can("read_bodies") ? (
        <a href={restUrl(`/files/${file.id}`)} download className="link">
          {file.name}
        </a>
      ) : (
        file.name
      )}
      <span className="whitespace-nowrap text-muted">{formatBytes(file.size)}</span>
    </span>
  );
}
