"use client";

import { useQuery } from "@tanstack/react-query";
import { Trash2 } from "lucide-react";
import { api, client } from "@/components/api/client";
import { useMe } from "@/components/api/me";
import { Button } from "@/components/ui/button";
import { TextArea } from "@/components/ui/form/fields";
import { Form } from "@/components/ui/form/form";
import { FormDialog } from "@/components/ui/form/form-dialog";
import { Section } from "@/components/ui/page";
import { QueryBoundary } from "@/components/ui/query-boundary";
import { Time } from "@/components/ui/time";

const MOST_SHOWN = 200;

export function PaymentNotes({ paymentId: id }: { paymentId: string }) {
  const me = useMe();
  const notes = useQuery(api.notes.list.queryOptions({ input: { id, limit: MOST_SHOWN } }));
  return (
    <Section title="Notes" card>
      {me.can("triage") && (
        <Form
          submitLabel="Add the note"
          success="Note added"
          reset
          onSubmit={(form) => client.notes.add({ id, text: form.text("text") })}
        >
          <TextArea name="text" label="A note for colleagues" rows={2} required />
        </Form>
      )}
      <QueryBoundary query={notes}>
        {({ data, nextCursor }) => (
          <>
            {data.length === 0 && !me.can("triage") && <p className="text-muted">None.</p>}
            {data.map((note) => (
              <article key={note.id} className="border-t pt-2 first:border-0 first:pt-0">
                <div className="flex min-h-7 items-center gap-2 text-xs text-muted">
                  <span className="min-w-0 truncate font-medium text-ink">{note.by.name}</span>
                  <Time value={note.at} />
                  {me.can(note.by.id === me.id ? "triage" : "admin") && <RemoveNote id={note.id} />}
                </div>
                <p className="wrap-anywhere whitespace-pre-line">{note.text}</p>
              </article>
            ))}
            {nextCursor && <p className="text-muted">These are the latest {MOST_SHOWN}.</p>}
          </>
        )}
      </QueryBoundary>
    </Section>
  );
}

function RemoveNote({ id }: { id: string }) {
  return (
    <FormDialog
      title="Remove this note"
      description="Its text is not kept anywhere."
      trigger={<Button size="sm" variant="ghost" icon={Trash2} aria-label="Remove this note" className="ml-auto" />}
      danger
      submitLabel="Remove"
      success="Note removed"
      onSubmit={() => client.notes.remove({ id })}
    />
  );
}
