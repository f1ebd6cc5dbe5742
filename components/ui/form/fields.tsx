"use client";

import clsx from "clsx";
import { ChevronDown } from "lucide-react";
import { useId, type ComponentProps, type ReactNode } from "react";
import { humanize } from "../format";
import { useFieldError } from "./form";

export interface Labelled {
  label: string;
  hint?: ReactNode;
}

interface FieldProps extends Labelled {
  name?: string;
  className?: string;
  children: (control: { id: string; "aria-describedby": string; "aria-invalid": boolean }) => ReactNode;
}

/** Ties a label, a hint and the server's complaint to a control. */
export function Field({ label, hint, name, className, children }: FieldProps) {
  const id = useId();
  const error = useFieldError(name);
  return (
    <div data-field className={clsx("flex min-w-0 flex-col gap-1", className)}>
      <label htmlFor={id} className="font-medium">
        {label}
      </label>
      {children({ id, "aria-describedby": `${id}-note`, "aria-invalid": error !== undefined })}
      <div id={`${id}-note`} className={clsx("text-xs empty:hidden", error ? "text-danger" : "text-muted")}>
        {error ?? hint}
      </div>
    </div>
  );
}

/** Fields side by side, where there is room. */
export function FieldRow({ children }: { children: ReactNode }) {
  return <div className="grid grid-cols-[repeat(auto-fit,minmax(9rem,1fr))] gap-4">{children}</div>;
}

export function TextField({
  label,
  hint,
  mono,
  className,
  ...input
}: Labelled & ComponentProps<"input"> & { mono?: boolean }) {
  return (
    <Field label={label} hint={hint} name={input.name} className={className}>
      {(control) => (
        <input autoComplete="off" className={clsx("control", mono && "font-mono")} {...control} {...input} />
      )}
    </Field>
  );
}

export function TextArea({
  label,
  hint,
  mono,
  className,
  ...area
}: Labelled & ComponentProps<"textarea"> & { mono?: boolean }) {
  return (
    <Field label={label} hint={hint} name={area.name} className={className}>
      {(control) => (
        <textarea rows={3} className={clsx("control py-1.5", mono && "font-mono")} {...control} {...area} />
      )}
    </Field>
  );
}

/** A choice in a select. A bare word is both its value and, in plain English, its label. */
export type Option<Value extends string = string> = Value | { value: Value; label: string };

export function describeOption<Value extends string>(option: Option<Value>) {
  return typeof option === "string" ? { value: option, label: humanize(option) } : option;
}

export type SelectProps = ComponentProps<"select"> & { options: readonly Option[]; placeholder?: string };

/** A select with no label: give it an `aria-label`, or use `SelectField`. `placeholder` adds a first, empty choice. */
export function Select({ options, placeholder, className, ...select }: SelectProps) {
  return (
    <span className={clsx("relative flex min-w-0 items-center", className)}>
      <select className="control appearance-none truncate pr-7" {...select}>
        {placeholder !== undefined && <option value="">{placeholder}</option>}
        {options.map(describeOption).map(({ value, label }) => (
          <option key={value} value={value}>
            {label}
          </option>
        ))}
      </select>
      <ChevronDown className="pointer-events-none absolute right-2 size-3.5 text-muted" />
    </span>
  );
}

export function SelectField({ label, hint, className, ...select }: Labelled & SelectProps) {
  return (
    <Field label={label} hint={hint} name={select.name} className={className}>
      {(control) => <Select {...control} {...select} />}
    </Field>
  );
}

function Toggle({ label, hint, ...input }: Labelled & ComponentProps<"input">) {
  const id = useId();
  return (
    <div className="flex items-start gap-2.5">
      <input id={id} type="checkbox" aria-describedby={hint ? `${id}-hint` : undefined} {...input} />
      <div className="min-w-0">
        <label htmlFor={id}>{label}</label>
        {hint && (
          <div id={`${id}-hint`} className="text-xs text-muted">
            {hint}
          </div>
        )}
      </div>
    </div>
  );
}

export function Checkbox(props: Labelled & ComponentProps<"input">) {
  return <Toggle {...props} className="mt-0.5 size-4 shrink-0" />;
}

export function Switch(props: Labelled & ComponentProps<"input">) {
  return (
    <Toggle
      {...props}
      role="switch"
      className="h-5 w-8.5 shrink-0 cursor-pointer appearance-none rounded-full bg-muted/70 p-0.5 transition-colors before:block before:size-4 before:rounded-full before:bg-on-primary before:transition-transform checked:bg-primary checked:before:translate-x-3.5 disabled:opacity-50"
    />
  );
}
