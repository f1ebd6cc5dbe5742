"use client";

import clsx from "clsx";
import { createContext, use, type ReactNode } from "react";
import { fieldErrors } from "@/components/api/errors";
import { useAction, type ActionOptions } from "@/components/api/use-action";
import { Banner } from "../banner";
import { Button } from "../button";
import { readForm, type FormValues } from "./values";

const FieldErrorsContext = createContext<Record<string, string>>({});

export function useFieldError(name: string | undefined) {
  const errors = use(FieldErrorsContext);
  return name === undefined ? undefined : errors[name];
}

export interface FormProps<Result> extends ActionOptions<Result> {
  onSubmit: (values: FormValues) => Promise<Result>;
  submitLabel: string;
  danger?: boolean;
  disabled?: boolean;
  onCancel?: () => void;
  /** Called with the whole form whenever a field changes. */
  onChange?: (values: FormValues) => void;
  /** Empties the fields after a success. */
  reset?: boolean;
  className?: string;
  children?: ReactNode;
}

/** Uncontrolled fields and one call. A refusal is shown above the button, and under each field that it names. */
export function Form<Result>({
  onSubmit,
  submitLabel,
  success,
  onSuccess,
  onCancel,
  onChange,
  ...form
}: FormProps<Result>) {
  const action = useAction(onSubmit, { success, onSuccess, inlineError: true });
  return (
    <form
      method="post"
      className={clsx("flex flex-col gap-4", form.className)}
      onChange={onChange && ((event) => onChange(readForm(new FormData(event.currentTarget))))}
      onKeyDown={(event) => {
        if (event.key !== "Enter" || !(event.metaKey || event.ctrlKey)) return;
        event.preventDefault();
        event.stopPropagation();
        event.currentTarget.requestSubmit();
      }}
      onSubmit={(event) => {
        event.preventDefault();
        // React carries events out of portals, so a dialog's form would also submit a form around its trigger.
        event.stopPropagation();
        if (action.isPending || form.disabled) return;
        const element = event.currentTarget;
        action.mutate(readForm(new FormData(element)), { onSuccess: () => form.reset && element.reset() });
      }}
    >
      <FieldErrorsContext value={fieldErrors(action.error)}>{form.children}</FieldErrorsContext>
      {action.error && (
        <Banner tone="danger" role="alert">
          {action.error.message}
        </Banner>
      )}
      <div className={clsx("flex gap-2", onCancel && "justify-end")}>
        {onCancel && <Button onClick={onCancel}>Cancel</Button>}
        <Button
          type="submit"
          variant={form.danger ? "danger" : "primary"}
          pending={action.isPending}
          disabled={form.disabled}
        >
          {submitLabel}
        </Button>
      </div>
    </form>
  );
}
