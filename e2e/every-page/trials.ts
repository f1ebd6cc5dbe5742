// What every form and every action must withstand.
import { expect, type Locator, type Page } from "@playwright/test";
import { isSame, leavesOf, valueAt } from "@/lib/kernel/api/edits";
import { fieldToVary, fillRequired, SECRET } from "./fill";
import { inputOf, operationOf, REFUSAL, type Traffic } from "./traffic";

export interface Visit {
  page: Page;
  traffic: Traffic;
  /** The operations whose forms have met a conflict. */
  conflicted: Set<string>;
}

/** Double-clicks, and gives the write that came of it. */
export async function doubleClick({ traffic }: Visit, button: Locator) {
  traffic.writes = [];
  await button.dblclick({ delay: 30 });
  await traffic.settle();
  expect(traffic.writes.length, "writes after a double click").toBeLessThanOrEqual(1);
  return traffic.writes[0];
}

const valuesOf = (form: Locator) =>
  form.evaluate((element: HTMLFormElement) => [...new FormData(element).values()].map(String));

/** A change anywhere has the whole page read again. */
async function changeSomethingElse({ page, traffic }: Visit) {
  await page.request.put("/api/v1/alerts/limits", { data: {} });
  await page.evaluate(() => document.dispatchEvent(new Event("visibilitychange", { bubbles: true })));
  await traffic.settle();
}

/** Someone else saves one value of a field, just before this form saves another. */
async function tryConflict(visit: Visit, form: Locator, vary: (step: number) => Promise<void>) {
  const { page, traffic, conflicted } = visit;
  const [theirs] = traffic.writes;
  const { was, ...sent } = inputOf(theirs);
  const changed = leavesOf(was).filter(
    ([path, before]) => !isSame(valueAt(sent, path), before) && valueAt(sent, path) !== SECRET,
  );
  expect(changed.length, "fields that were changed without being touched").toBeLessThanOrEqual(1);
  const rival = await page.request.post(theirs.url(), { data: theirs.postDataJSON() });
  expect(rival.status(), await rival.text()).toBe(200);
  await changeSomethingElse(visit);

  await vary(2);
  traffic.answer = (route) => route.continue();
  await form.locator("[type=submit]").click();
  const conflicts = form.getByRole("table", { name: "Conflicting changes" });
  await expect(conflicts.getByRole("cell")).toHaveCount(3);
  const [, stored, typed] = await conflicts.getByRole("cell").allTextContents();
  expect(stored).not.toBe(typed);
  await form.getByRole("button", { name: "Use mine" }).click();
  await expect(conflicts).toBeHidden();
  await traffic.settle();
  expect((await traffic.writes.at(-1).response()).status()).toBe(200);
  traffic.answer = undefined;
  conflicted.add(operationOf(theirs));
}

export async function tryForm(visit: Visit, form: Locator) {
  const { page, traffic } = visit;
  const submit = form.locator("[type=submit]");
  if (await submit.isDisabled()) return;
  const isEdit = (await form.getAttribute("data-edits")) !== null;
  await fillRequired(form);
  const vary = isEdit ? await fieldToVary(form) : undefined;
  await vary?.(1);
  const typed = await valuesOf(form);
  await changeSomethingElse(visit);
  expect(await valuesOf(form), "what was typed, after a change elsewhere").toEqual(typed);

  const [named] = await form.locator("[data-field] [name]").evaluateAll((controls: HTMLInputElement[]) =>
    controls
      .filter(({ name }) => /^[a-z][\w.]*$/.test(name))
      .map((control) => ({
        name: control.name,
        label: control.closest("[data-field]").querySelector("label").textContent,
      })),
  );
  traffic.field = named?.name;
  const isPreview = (await submit.textContent()) === "Preview";
  traffic.isPreviewing = isPreview;
  let write = await doubleClick(visit, submit);
  traffic.isPreviewing = false;
  if (isPreview) expect(write, "a write that was not previewed").toBeUndefined();
  if (isPreview && (await submit.textContent()) !== "Preview") write = await doubleClick(visit, submit);
  traffic.field = undefined;
  if (!write) return;

  await expect(page.getByText(REFUSAL).first()).toBeVisible();
  if (named) {
    await expect(
      page
        .getByText(`${named.label}: ${REFUSAL}`)
        .or(page.locator("[data-sonner-toast]", { hasText: REFUSAL }))
        .first(),
    ).toBeVisible();
    if (await form.evaluate((element) => element.hasAttribute("method")))
      await expect(form.locator("[data-field]", { hasText: REFUSAL }).locator("[aria-invalid=true]")).toBeVisible();
  }
  if (await page.getByRole("dialog").count()) await page.mouse.click(2, 2);
  expect(await valuesOf(form), "what was typed, after a refusal and a stray click").toEqual(typed);
  if (vary) await tryConflict(visit, form, vary);
}
