"use client";

import { Fragment, useRef, useState, type ReactNode } from "react";
import { toast } from "sonner";
import { conflictsOf } from "@/components/api/errors";
import { leavesOf, valueAt, type Values } from "@/lib/kernel/api/edits";
import { Dialog, type DialogProps } from "../dialog";
import { changedFields, valuesOf, type Some } from "./changes";
import { Conflicts } from "./conflicts";
import { Form } from "./form";
import { hasField } from "./labels";
import type { FormValues } from "./values";

interface EditFormProps<Saved extends object, Fields extends Values> {
  /** The record as it is stored now. */
  saved: Saved;
  /** Its values under the names that `read` gives them, where those differ. */
  fieldsOf?: (saved: Saved) => object;
  /** All that the form holds, in the shape of the operation's input. */
  read: (form: FormValues, saved: Saved) => Fields;
  /** Send `changes`. `whole` is for an operation that needs every field. Both carry `was`. */
  save: (changes: Some<Fields> & { was: Values }, whole: Fields & { was: Values }) => Promise<unknown>;
  success?: string;
  onDone?: () => void;
  children: (saved: Saved) => ReactNode;
}

/** How each conflict was settled: the value that is stored now, and whether it is to stay. */
type Settled = Record<string, { now: unknown; stays: boolean }>;

/**
 * Changes a record's settings. It follows the record until the person types, and then sends only what they changed,
 * with the values that they started from.
 */
export function EditForm<Saved extends object, Fields extends Values>(props: EditFormProps<Saved, Fields>) {
  const { fieldsOf = (saved) => saved, read, save, success = "Saved", onDone, children } = props;
  const [opened, setOpened] = useState(props.saved);
  /** What this form has saved since it took the record. The person may type again before that is read back. */
  const [sent, setSent] = useState<[string[], unknown][]>([]);
  const [typed, setTyped] = useState<Fields>();
  const [isHeld, setHeld] = useState(false);
  const keystrokes = useRef(0);
  const settled = useRef<Settled>({});
  const version = JSON.stringify(fieldsOf(opened));
  if (!isHeld && JSON.stringify(fieldsOf(props.saved)) !== version) {
    setOpened(props.saved);
    setSent([]);
  }
  const known = leavesOf(fieldsOf(opened) as Values).filter(([, value]) => value != null);
  const before = valuesOf([...known, ...sent]);

  async function submit(form: FormValues, element: HTMLFormElement) {
    const fields = read(form, opened);
    setTyped(fields);
    const settlement = (path: string[]) => settled.current[path.join(".")];
    const wasAt = (path: string[]) => (settlement(path) ?? { now: valueAt(before, path) }).now ?? null;
    // An operation takes an absent field to mean "keep it", so emptying one would be saved without effect.
    const emptied = leavesOf(fields).find(
      ([path, value]) => value === undefined && wasAt(path) !== null && hasField(element, path.join(".")),
    );
    if (emptied) throw new Error(`${emptied[0].join(".")}: must not be empty`);

    const changed = changedFields(before, fields).filter(([path]) => !settlement(path)?.stays);
    if (changed.length === 0) {
      setHeld(false);
      return false;
    }
    const all = leavesOf(fields).map(([path, value]): [string[], unknown] => [
      path,
      settlement(path)?.stays ? settlement(path)?.now : value,
    ]);
    const withWas = (leaves: typeof all) => ({
      ...valuesOf(leaves),
      was: valuesOf(leaves.map(([path]) => [path, wasAt(path)])),
    });
    const keystrokesBefore = keystrokes.current;
    await save(withWas(changed) as Parameters<typeof save>[0], withWas(all) as Parameters<typeof save>[1]);
    setSent([...sent, ...changed]);
    setHeld(keystrokes.current !== keystrokesBefore);
    return true;
  }

  function explain(error: Error, form: HTMLFormElement | undefined) {
    const conflicts = conflictsOf(error);
    if (conflicts.length === 0) return undefined;
    function choose(whose: "mine" | "theirs") {
      for (const { field, now } of conflicts) settled.current[field] = { now, stays: whose === "theirs" };
      form?.requestSubmit();
    }
    return <Conflicts conflicts={conflicts} typed={typed} form={form} onChoose={choose} />;
  }

  return (
    <Form
      submitLabel="Save"
      onSubmit={submit}
      explain={explain}
      onCancel={onDone}
      onChange={() => {
        keystrokes.current++;
        setHeld(true);
        settled.current = {};
      }}
      onSuccess={(wasSent) => {
        if (wasSent) toast.success(success);
        else toast.info("Nothing was changed");
        settled.current = {};
        onDone?.();
      }}
    >
      {/* Fields take their values when they mount. */}
      <Fragment key={version}>{children(opened)}</Fragment>
    </Form>
  );
}

type EditDialogProps<Saved extends object, Fields extends Values> = Omit<EditFormProps<Saved, Fields>, "onDone"> &
  Omit<DialogProps, "children" | "actions">;

export function EditDialog<Saved extends object, Fields extends Values>(props: EditDialogProps<Saved, Fields>) {
  const { title, description, trigger, placement, open, onOpenChange, ...form } = props;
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
      <EditForm {...form} onDone={() => setOpen(false)} />
    </Dialog>
  );
}
