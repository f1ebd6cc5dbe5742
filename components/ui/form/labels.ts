// What a form calls its fields and their values, for messages about them.
import { nameInWords } from "@/components/api/errors";

function controlsOf(form: HTMLFormElement | undefined, field: string) {
  const controls = form?.querySelectorAll<HTMLInputElement | HTMLSelectElement>(`[name="${CSS.escape(field)}"]`);
  return [...(controls ?? [])];
}

export const hasField = (form: HTMLFormElement | undefined, field: string) => controlsOf(form, field).length > 0;

export function labelOf(form: HTMLFormElement | undefined, field: string): string {
  const [control, ...others] = controlsOf(form, field);
  const isOneOfAList = control?.type === "checkbox" && (others.length > 0 || control.value !== "on");
  const label = control?.closest("[data-field]")?.querySelector("label") ?? control?.labels?.[0];
  return (!isOneOfAList && label?.textContent) || nameInWords(field);
}

/** The label of a select's option, such as a person's name for their id. */
export function optionLabelOf(form: HTMLFormElement | undefined, field: string, value: string): string | undefined {
  const [control] = controlsOf(form, field);
  const options = control instanceof HTMLSelectElement ? [...control.options] : [];
  return options.find((option) => option.value === value)?.label;
}
