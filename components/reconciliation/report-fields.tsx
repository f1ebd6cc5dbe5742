import { AmountField } from "@/components/ui/form/amount-field";
import { TextArea } from "@/components/ui/form/fields";
import type { FormValues } from "@/components/ui/form/values";

/** Who reads a source's reconciliation reports, and which of its gaps are urgent. */
export function ReportFields({ readers = [], urgentAbove }: { readers?: string[]; urgentAbove?: string | null }) {
  return (
    <>
      <TextArea
        name="readers"
        label="Readers of the report"
        hint="Email addresses. Each gets every reconciliation report."
        defaultValue={readers.join("\n")}
      />
      <AmountField
        name="urgentAbove"
        label="Urgent above"
        hint="A larger difference from the provider's records, in its own currency, is urgent."
        defaultValue={urgentAbove}
      />
    </>
  );
}

export const readReportFields = (form: FormValues) => ({
  readers: form
    .text("readers")
    .split(/[\s,;]+/)
    .filter(Boolean),
  urgentAbove: form.optional("urgentAbove") ?? null,
});
