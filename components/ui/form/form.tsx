"use client";

import clsx from "clsx";
import { createContext, use, useEffect, useEffectEvent, useState, type ReactNode } from "react";
import { toast } from "sonner";
import { fieldErrors, inPlainWords } from "@/components/api/errors";
import { useAction, type ActionOptions } from "@/components/api/use-action";
import { Banner } from "../banner";
import { Button } from "../button";
import { DialogContext, useKeepOpen } from "../dialog";
import { discardSilently, useUnsaved } from "../unsaved";
import { labelOf } from "./labels";
import { SignInAgain } from "./sign-in-again";
import { readForm, type FormValues } from "./values";

const FieldErrorsContext = createContext<Record<string, string>>({});

export function useFieldError(name: string | undefined) {
  const errors = use(FieldErrorsContext);
  if (name === undefined) return undefined;
  // The API may know one value by two names, such as `floor` and `topUp.floor`.
  return errors[name] ?? Object.entries(errors).find(([field]) => field.endsWith(`.${name}`))?.[1];
}

export interface FormProps<Result> extends ActionOptions<Result> {
  onSubmit: (values: FormValues, element: HTMLFormElement) => Promise<Result>;
  submitLabel: string;
  danger?: boolean;
  disabled?: boolean;
  onCancel?: () => void;
  /** Called with the whole form whenever a field changes. */
  onChange?: (values: FormValues) => void;
  /** Empties the fields after a success. */
  reset?: boolean;
  /** What is typed here is not worth a question before it is lost. */
  disposable?: boolean;
  /** Shown in place of the usual banner, for a refusal that has a way on. */
  explain?: (error: Error, element: HTMLFormElement | undefined) => ReactNode;
  className?: string;
  children?: ReactNode;
}

const CUT_SHORT = "The page changed, so the form was closed. Nothing was saved.";

/** A change made elsewhere can take away a row or a button, and its open form with it. That must not look like success. */
function useLastWord(message: string | undefined) {
  const dialog = use(DialogContext);
  const speak = useEffectEvent(() => message && dialog && !dialog.isDismissed() && toast.error(message));
  useEffect(() => () => void speak(), []);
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
  const dialog = use(DialogContext);
  const [element, setElement] = useState<HTMLFormElement>();
  const [isEdited, setEdited] = useState(false);
  const plain = (error: Error) => inPlainWords(error, (field) => labelOf(element, field));
  const action = useAction((submitted: HTMLFormElement) => onSubmit(readForm(new FormData(submitted)), submitted), {
    success,
    onSuccess(result) {
      // A dialog's form that stays open has only made a preview.
      if (!dialog || form.reset) setEdited(false);
      discardSilently();
      if (form.reset) element?.reset();
      onSuccess?.(result);
    },
    onError(error) {
      if (!element?.isConnected) toast.error(plain(error));
    },
  });
  useUnsaved(isEdited && !form.disposable);
  // What has been sent cannot be called back, and its answer may be shown only once.
  useKeepOpen(action.isPending);
  useLastWord(action.error ? plain(action.error) : isEdited && action.isIdle ? CUT_SHORT : undefined);
  return (
    <form
      ref={(mounted) => void (mounted && setElement(mounted))}
      method="post"
      data-edits={form.explain && ""}
      className={clsx("flex flex-col gap-4", form.className)}
      onChange={({ currentTarget, target }) => {
        // A dialog's fields report here too, through its portal.
        if (!currentTarget.contains(target)) return;
        setEdited(true);
        onChange?.(readForm(new FormData(currentTarget)));
      }}
      onKeyDown={(event) => {
        if (event.key !== "Enter" || !(event.metaKey || event.ctrlKey)) return;
        event.preventDefault();
        event.stopPropagation();
        if (!event.repeat) event.currentTarget.requestSubmit();
      }}
      onSubmit={(event) => {
        event.preventDefault();
        // React carries events out of portals, so a dialog's form would also submit a form around its trigger.
        event.stopPropagation();
        dialog?.pin();
        if (!form.disabled) action.mutate(event.currentTarget);
      }}
    >
      <FieldErrorsContext value={fieldErrors(action.error)}>{form.children}</FieldErrorsContext>
      {action.error &&
        (form.explain?.(action.error, element) ?? (
          <Banner tone="danger" role="alert">
            {plain(action.error)}
            <SignInAgain after={action.error} />
          </Banner>
        ))}
      <div className={clsx("flex gap-2", onCancel && "justify-end")}>
        {onCancel && (
          <Button
            disabled={action.isPending}
            onClick={() => {
              dialog?.noteDismissal();
              onCancel();
            }}
          >
            Cancel
          </Button>
        )}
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
