import { test as base, expect, type Page } from "@playwright/test";
import type { Environment } from "@/lib/kernel/settings";
import type { Api } from "./api";
import { waitForScripts } from "./awake";
import { addPerson, signIn } from "./people";
import { ADMIN_EMAIL, prepareProduct, type Product } from "./product";

export { expect };
export { expectAccessible } from "./accessibility";

interface Fixtures {
  /** Settings for the product, as in `test.use({ settings: { QUITTANCE_WORKER: "off" } })`. */
  settings: Environment;
  /** An installation on its own empty database, with nothing started. */
  idleProduct: Product;
  /** The same, with its server started. */
  product: Product;
  /** With the admin's key. */
  api: Api;
  /** Adds a person, signed in on a browser of their own. */
  person: (role: string, name?: string) => Promise<{ id: string; email: string; name: string; api: Api; page: Page }>;
}

/** `page` is signed in as the admin. A test fails if a page throws or breaks its content security policy. */
export const test = base.extend<Fixtures>({
  settings: [{}, { option: true }],

  async idleProduct({ settings }, provide, testInfo) {
    const product = await prepareProduct(settings);
    await provide(product);
    if (testInfo.status !== testInfo.expectedStatus) console.log(product.log().replace(/^\{"level":"info".*\n/gm, ""));
    await product.remove();
  },

  async product({ idleProduct }, provide) {
    await idleProduct.startServer();
    await provide(idleProduct);
  },

  baseURL: ({ idleProduct }, provide) => provide(idleProduct.url),

  api: ({ product }, provide) => provide(product.api),

  async page({ product, page }, provide) {
    await signIn(product, page.context(), ADMIN_EMAIL);
    const faults = watch(page);
    await provide(page);
    expect(faults).toEqual([]);
  },

  async person({ product, browser }, provide) {
    const opened: { page: Page; faults: string[] }[] = [];
    await provide(async (role, name) => {
      const person = await addPerson(product, role, name);
      const context = await browser.newContext();
      await signIn(product, context, person.email);
      const page = await context.newPage();
      opened.push({ page, faults: watch(page) });
      return { ...person, page };
    });
    for (const { page } of opened) await page.context().close();
    expect(opened.flatMap(({ faults }) => faults)).toEqual([]);
  },
});

function watch(page: Page) {
  waitForScripts(page);
  const faults: string[] = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => message.text().includes("Content Security Policy") && faults.push(message.text()));
  return faults;
}
