import type { Page } from "@playwright/test";
import { awake } from "../support/awake";
import { routeOf, ROUTES } from "./walk";

/**
 * Loads each route afresh, and says what is wrong with how it came. A route with a parameter takes its address from
 * `known`, or else from a link on an earlier page.
 */
export async function faultsOfFirstLoads(page: Page, known: string[]): Promise<string[]> {
  const faults: string[] = [];
  const links = [...known];
  page.on("pageerror", (error) => faults.push(`${page.url()}: ${error.message}`));
  // Whatever shows has then come with the page. Unlike `page.route`, this leaves the cache of scripts on.
  const session = await page.context().newCDPSession(page);
  await session.send("Network.enable");
  await session.send("Network.setBlockedURLs", { urls: ["*/api/*", "*_rsc=*"] });
  for (const route of ROUTES) {
    const href = route.includes("[") ? links.find((link) => routeOf(link) === route) : route;
    if (!href) {
      faults.push(`${route}: no page links to it`);
      continue;
    }
    const reply = await page.goto(href);
    const html = await reply.text();
    const main = /<main.*<\/main>/s.exec(html)?.[0] ?? "";
    if (!main.includes("<h1")) faults.push(`${href}: came without its heading`);
    if (main.includes('aria-label="Loading"')) faults.push(`${href}: came with a skeleton`);
    if (!/private.*no-store/.test(reply.headers()["cache-control"])) faults.push(`${href}: may be cached`);
    links.push(...Array.from(main.matchAll(/href="(\/[^"?#]*)/g), ([, link]) => link));
    await awake(page);
    if (await page.locator("[aria-label=Loading]").count()) faults.push(`${href}: fell back to a skeleton`);
  }
  return faults;
}
