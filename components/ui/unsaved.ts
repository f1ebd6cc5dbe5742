"use client";

// What would be lost by leaving: typed work, or a secret that is shown once. Every way off a page asks here first.
import { useEffect } from "react";

const UNSAVED_WORK = "What you typed is not saved. Discard it?";

const atStake = new Set<{ question: string }>();
let agreedAt = -Infinity;
/** One departure passes several guards, such as a link's and then the browser's. */
const AGREEMENT_MS = 500;

const firstAtStake = () => (performance.now() - agreedAt < AGREEMENT_MS ? undefined : [...atStake][0]);

/** Asks the person, if anything would be lost. Call it before code replaces the page or a draft. */
export function mayDiscard(): boolean {
  const stake = firstAtStake();
  if (!stake) return true;
  if (!window.confirm(stake.question)) return false;
  agreedAt = performance.now();
  return true;
}

/** For leaving without a question, as when the session has ended or the work has just been saved. */
export function discardSilently(): void {
  agreedAt = performance.now();
}

export function useUnsaved(isAtStake: boolean, question = UNSAVED_WORK): void {
  useEffect(() => {
    if (!isAtStake) return;
    const stake = { question };
    atStake.add(stake);
    return () => void atStake.delete(stake);
  }, [isAtStake, question]);
}

function onClick(event: MouseEvent) {
  const link = event.target instanceof Element ? event.target.closest("a[href]") : null;
  if (!(link instanceof HTMLAnchorElement) || event.ctrlKey || event.metaKey || event.shiftKey) return;
  const staysHere = link.target !== "" || link.hasAttribute("download") || link.getAttribute("href")?.startsWith("#");
  if (staysHere || mayDiscard()) return;
  event.preventDefault();
  event.stopPropagation();
}

function onUnload(event: Event) {
  if (firstAtStake()) event.preventDefault();
}

/** Back and Forward, in browsers that let a page hold them up. */
function onNavigate(event: Event) {
  const isTraversal = "navigationType" in event && event.navigationType === "traverse";
  if (isTraversal && event.cancelable && !mayDiscard()) event.preventDefault();
}

export function guardUnsaved(): () => void {
  const stop = new AbortController();
  const { signal } = stop;
  window.addEventListener("click", onClick, { capture: true, signal });
  window.addEventListener("beforeunload", onUnload, { signal });
  (window as { navigation?: EventTarget }).navigation?.addEventListener("navigate", onNavigate, { signal });
  return () => stop.abort();
}
