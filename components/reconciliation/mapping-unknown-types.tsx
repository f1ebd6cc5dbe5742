"use client";

import { useState } from "react";
import { client } from "@/components/api/client";
import { Form } from "@/components/ui/form/form";
import { Section } from "@/components/ui/page";
import { ROW_TYPES, type RowType } from "@/db/formats/words";
import { MeaningFields } from "./mapping-fields";
import type { Run } from "./types";

/** Asks what the types of the rows that were stopped mean, and compares the file again with the answers. */
export function UnknownTypes({ run, words }: { run: Run; words: string[] }) {
  const [answers, setAnswers] = useState<Record<string, RowType>>({});
  function submit() {
    if (Object.keys(answers).length === 0) throw new Error("Say what at least one of these types means.");
    const mapping = { ...run.mapping, types: { ...run.mapping?.types, ...answers } };
    return client.reconciliations.retry({ id: run.id, mapping });
  }
  return (
    <Section
      title="Types of row that are not known"
      description="Their rows were neither compared nor booked. Your answers are remembered for this source's next file."
      card
    >
      <Form submitLabel="Compare again" onSubmit={submit}>
        <MeaningFields words={words} options={ROW_TYPES} meanings={answers} onChange={setAnswers} />
      </Form>
    </Section>
  );
}
