import type { Locator } from "@playwright/test";

const CONTROLS = ":is(input, textarea, select):visible:enabled";

function describeControls(form: Locator) {
  return form.locator(CONTROLS).evaluateAll((controls: HTMLInputElement[]) =>
    controls.map((control, index) => ({
      index,
      name: control.name,
      kind: control.inputMode === "decimal" ? "amount" : control.type,
      value: control.value,
      min: control.min,
      isMissing: control.validity.valueMissing,
    })),
  );
}

export const SECRET = "sk_test_for_a_trial";

const SAMPLES = {
  amount: "1,50",
  currency: "USD",
  date: "2030-01-15",
  "datetime-local": "2020-01-15T12:00",
  email: "someone@example.com",
  number: "1",
  password: SECRET,
  url: "http://127.0.0.1:9/hook",
};

/** Gives a value to each field that the form needs. */
export async function fillRequired(form: Locator) {
  for (const { index, name, kind, isMissing } of await describeControls(form)) {
    if (!isMissing && name !== "evidence" && name !== "api.key") continue;
    const control = form.locator(CONTROLS).nth(index);
    if (kind === "checkbox" || kind === "radio") await control.check();
    else if (kind === "select-one") await control.selectOption({ index: 1 });
    else if (kind === "file")
      await control.setInputFiles({ name: "a.csv", mimeType: "text/csv", buffer: Buffer.from("a") });
    else await control.fill(SAMPLES[name] ?? SAMPLES[kind] ?? "Checked with the provider");
  }
}

const VARIATIONS = {
  number: ({ value, min }, step) => String(Number(value || min) + step),
  amount: (_, step) => `5${step}`,
  date: (_, step) => `2030-01-1${step}`,
  text: ({ value }, step) => `${value}${step}`,
  url: ({ value }, step) => `${value}/${step}`,
};

/** One field of the form, and a way to give it other values that are valid. */
export async function fieldToVary(form: Locator) {
  const controls = await describeControls(form);
  const [found] = Object.keys(VARIATIONS).flatMap((kind) =>
    controls.filter((each) => each.kind === kind && each.name !== "url"),
  );
  return (step: number) => form.locator(CONTROLS).nth(found.index).fill(VARIATIONS[found.kind](found, step));
}
