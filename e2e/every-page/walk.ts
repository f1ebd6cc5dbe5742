// Finds every page from the app's folders and the links between them, and every form and button on each.
import { readdirSync } from "node:fs";
import { expect, test, type Locator } from "@playwright/test";
import { REFUSAL } from "./traffic";
import { doubleClick, tryForm, type Visit } from "./trials";

export const ROUTES = readdirSync("app/(dashboard)", { recursive: true, encoding: "utf8" })
  .filter((file) => file.endsWith("page.tsx"))
  .map((file) => `/${file}`.replace(/\/?page\.tsx$/, "") || "/")
  .sort()
  // A fixed address, such as /sources/new, goes before the pattern that it also fits.
  .sort((one, other) => Number(one.includes("[")) - Number(other.includes("[")));

export const routeOf = (href: string) =>
  ROUTES.find((route) => new RegExp(`^${route.replace(/\[\w+\]/g, "[^/]+")}$`).test(href));

const BUTTONS = "button[type=button]:visible:enabled:not([role=tab], [aria-label^=Copy], [data-repeats], form *)";

/** Two sections may each have a "Change", while rows that only unfold are all alike. */
const namesOf = (buttons: Element[]) =>
  buttons.map((button) =>
    button.matches("li > [aria-expanded]:not([aria-haspopup])")
      ? "Unfold"
      : `${button.ariaLabel ?? button.textContent} (${button.closest("section")?.ariaLabel ?? "page"})`,
  );

export class Walk {
  private readonly addresses = new Map(ROUTES.map((route) => [route, route.includes("[") ? undefined : route]));
  readonly faults: string[] = [];
  private readonly left = new Set(ROUTES);
  private readonly tried = new Set<string>();

  constructor(private readonly visit: Visit) {}

  /** Goes through a page of this route, unless it has been through one. Some link must have led to it. */
  async once(route: string) {
    if (!this.left.has(route)) return;
    const href = this.addresses.get(route);
    if (href) await this.through(href);
    else this.faults.push(`${route}: no page links to it`);
  }

  async through(href: string) {
    this.left.delete(routeOf(href));
    const { page, traffic } = this.visit;
    // Following a link is much quicker than loading the page.
    await page.evaluate((to) => window.next.router.push(to), href);
    await page.waitForURL(href);
    await this.drawn();
    await this.tryAll(href);
    for (const tab of (await page.getByRole("tab").all()).slice(1)) {
      await tab.click();
      await traffic.settle();
      await this.tryAll(href);
    }
  }

  /** One page's fault must not hide those of the others. */
  private async trial(title: string, run: () => Promise<void>) {
    await test.step(title, run).catch(async (error) => {
      this.faults.push(`${title}: ${error.message}`);
      console.log(this.faults.at(-1));
      this.visit.traffic.answer = undefined;
      await this.visit.page.reload();
      await this.drawn();
    });
  }

  private async drawn() {
    const { page, traffic } = this.visit;
    await expect(page.getByRole("heading", { level: 1 })).toBeVisible();
    await traffic.settle();
  }

  private isNew(href: string, name: string) {
    // Rows differ only in their ids and numbers.
    const key = `${routeOf(href)} ${name.replace(/\S*\d\S*/g, "")}`;
    return !this.tried.has(key) && this.tried.add(key);
  }

  private async tryAll(href: string) {
    const { page } = this.visit;
    const main = page.locator("main");
    const links = await main
      .locator("a[href^='/']")
      .evaluateAll((all: HTMLAnchorElement[]) => all.map((link) => link.pathname));
    for (const link of links) if (!this.addresses.get(routeOf(link))) this.addresses.set(routeOf(link), link);

    for (const form of await main.locator("form:not([role=search])").all())
      if (this.isNew(href, await form.locator("label").first().textContent()))
        await this.trial(`${href}: a form`, () => tryForm(this.visit, form));
    const firstRow = main.getByLabel("Select row 1", { exact: true });
    await this.tryButtons(href, main);
    if ((await firstRow.count()) !== 1 || !this.isNew(href, "selection")) return;
    await firstRow.check();
    await this.tryButtons(href, main.getByRole("group", { name: "Actions for the selection" }));
  }

  private async tryButtons(href: string, within: Locator) {
    const buttons = within.locator(BUTTONS);
    for (;;) {
      const names = await buttons.evaluateAll(namesOf);
      const index = names.findIndex(
        (name) => !/^(Clear|Load more|Select all|\d+\+? new)/.test(name) && this.isNew(href, name),
      );
      if (index < 0) return;
      await this.trial(`${href}: ${names[index]}`, () => this.tryButton(href, buttons.nth(index)));
    }
  }

  private async tryButton(href: string, button: Locator) {
    const { page } = this.visit;
    if ((await button.getAttribute("aria-haspopup")) !== "menu") return this.press(button);
    for (;;) {
      await button.click();
      await expect(page.getByRole("menu")).toBeVisible();
      const name = (await page.getByRole("menuitem").allTextContents()).find((item) => this.isNew(href, item));
      if (!name) return page.keyboard.press("Escape");
      await this.press(page.getByRole("menuitem", { name }));
    }
  }

  private async press(button: Locator) {
    const { page } = this.visit;
    const write = await doubleClick(this.visit, button);
    if (write) await expect(page.getByText(REFUSAL).last()).toBeVisible();
    const dialog = page.getByRole("dialog");
    if ((await dialog.count()) === 0) return;
    if ((await dialog.locator("form").count()) === 1) await tryForm(this.visit, dialog.locator("form"));
    if (await dialog.count()) await dialog.getByRole("button", { name: "Close", exact: true }).last().click();
    await expect(dialog).toBeHidden();
  }
}
