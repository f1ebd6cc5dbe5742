// A page shows before its scripts have come. What a person does meanwhile is held, and done once they have.

type Field = HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement;

interface Held {
  typed: Map<Field, string>;
  /** From each control to the part of it that was pressed. A second, impatient press adds nothing. */
  pressed: Map<Element, Element>;
  stop: AbortController;
}

declare global {
  interface Window {
    earlyInput?: Held;
  }
}

/**
 * Runs in the page's head. Links work without scripts, and are left alone. Keys are not held: those that were meant
 * for a dialog would act as shortcuts. An edit calls off its form's submit, which would send what nobody confirmed.
 */
export const HOLD_EARLY_INPUT = `{
  const { typed, pressed, stop } = (window.earlyInput = { typed: new Map(), pressed: new Map(), stop: new AbortController() });
  const on = (type, listener) => addEventListener(type, listener, { capture: true, signal: stop.signal });
  const hold = (event, control) => {
    event.preventDefault();
    event.stopPropagation();
    pressed.set(control, event.target);
  };
  on("click", (event) => {
    const control = event.target.closest("a[href], summary, button, [type=checkbox], [type=radio], tr[aria-rowindex]");
    if (control && !control.matches("a, summary")) hold(event, control);
  });
  on("submit", (event) => hold(event, event.target));
  on("input", ({ target }) => {
    typed.set(target, target.value);
    for (const control of pressed.keys())
      if (control === target.form || (control.type === "submit" && control.form === target.form)) pressed.delete(control);
  });
}`.replace(/\n\s*/g, "");

function retype(field: Field, value: string): void {
  if (field.type !== "file") {
    // React reports a change only from the value that was last set through the element itself.
    field.value = value === "" ? " " : "";
    Reflect.set(Object.getPrototypeOf(field) as object, "value", value, field);
  }
  for (const type of ["input", "change"]) field.dispatchEvent(new Event(type, { bubbles: true }));
}

const drawn = () => new Promise((resolve) => setTimeout(resolve));

export async function replayEarlyInput(): Promise<void> {
  const held = window.earlyInput;
  if (!held) return;
  delete window.earlyInput;
  await drawn();
  held.stop.abort();
  for (const [field, value] of held.typed) retype(field, value);
  for (const target of held.pressed.values()) {
    await drawn();
    if (target instanceof HTMLFormElement) target.requestSubmit();
    else target.dispatchEvent(new MouseEvent("click", { bubbles: true, cancelable: true }));
  }
  document.documentElement.removeAttribute("data-waking");
}
