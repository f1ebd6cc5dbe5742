"use client";

import { useState, type ReactNode } from "react";
import { Button } from "../button";
import { Dialog, type DialogProps } from "../dialog";
import { TextArea } from "./fields";
import { Form, type FormProps } from "./form";

export interface FormDialogProps<Result>
  extends Omit<DialogProps, "children" | "actions">, Omit<FormProps<Result>, "onCancel"> {
  /** Shown in place of the form after a success. Without it the dialog closes. */
  result?: (result: Result) => ReactNode;
}

export function FormDialog<Result>({
  title,
  description,
  trigger,
  placement,
  open,
  onOpenChange,
  ...form
}: FormDialogProps<Result>) {
  const [ownOpen, setOwnOpen] = useState(false);
  function setOpen(next: boolean) {
    setOwnOpen(next);
    onOpenChange?.(next);
  }
  return (
    <Dialog
      title={title}
      description={description}
      trigger={trigger}
      placement={placement}
      open={open ?? ownOpen}
      onOpenChange={setOpen}
    >
      <FormThenResult {...form} onClose={() => setOpen(false)} />
    </Dialog>
  );
}

type FormThenResultProps<Result> = FormProps<Result> &
  Pick<FormDialogProps<Result>, "result"> & { onClose: () => void };

function FormThenResult<Result>({ result, onClose, onSuccess, ...form }: FormThenResultProps<Result>) {
  const [done, setDone] = useState<{ outcome: Result }>();
  if (done && result) {
    return (
      <>
        {result(done.outcome)}
        <Button autoFocus className="self-end" onClick={onClose}>
          Done
        </Button>
      </>
    );
  }
  return (
    <Form
      {...form}
      onCancel={onClose}
      onSuccess={(outcome) => {
        if (result) setDone({ outcome });
        else onClose();
        onSuccess?.(outcome);
      }}
    />
  );
}

/** An action that needs a reason (the field `reason`), under a preview of what it will change. */
export function ActionDialog<Result>({
  preview,
  children,
  ...dialog
}: FormDialogProps<Result> & { preview?: ReactNode }) {
  return (
    <FormDialog {...dialog}>
      {preview}
      <TextArea name="reason" label="Reason" hint="Kept in the audit log with your name." rows={2} required autoFocus />
      {children}
    </FormDialog>
  );
}
