const ACTS = "button, [role=menuitem], [role=button]";

/**
 * Drops the second click of a double click on a button. By then the first may have finished, and the second would
 * repeat it, or press whatever has taken its place. A button with `data-repeats` is meant to be clicked quickly.
 */
export function ignoreDoubleClicks(): () => void {
  let beganOnButton = false;
  function onClick(event: MouseEvent) {
    const button = event.target instanceof Element ? event.target.closest(ACTS) : null;
    if (event.detail <= 1) beganOnButton = button !== null && !button.hasAttribute("data-repeats");
    else if (beganOnButton) {
      event.preventDefault();
      event.stopPropagation();
    }
  }
  // A key that is held down presses again and again.
  function onKeyDown(event: KeyboardEvent) {
    if (event.repeat && event.key === "Enter" && !(event.target instanceof HTMLTextAreaElement)) event.preventDefault();
  }
  const stop = new AbortController();
  window.addEventListener("click", onClick, { capture: true, signal: stop.signal });
  window.addEventListener("keydown", onKeyDown, { capture: true, signal: stop.signal });
  return () => stop.abort();
}
