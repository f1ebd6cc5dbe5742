import type { Page } from "@playwright/test";

/** Waits until React has taken over the page that the server drew. */
export const awake = (page: Page) => page.locator("html[data-waking]").waitFor({ state: "detached" });

/**
 * A page keeps the clicks and the typing that come before its scripts, but not shortcut keys. So `goto` and `reload`
 * wait for the scripts, unless they are told what to wait for.
 */
export function waitForScripts(page: Page): void {
  const [goto, reload] = [page.goto.bind(page), page.reload.bind(page)];
  async function thenAwake<Reply>(loading: Promise<Reply>, options?: { waitUntil?: string }) {
    const reply = await loading;
    if (!options?.waitUntil) await awake(page);
    return reply;
  }
  page.goto = (url, options) => thenAwake(goto(url, options), options);
  page.reload = (options) => thenAwake(reload(options), options);
}
