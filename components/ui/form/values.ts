/** Reads what a submitted form holds, by field name. */
export function readForm(data: FormData) {
  const raw = (name: string) => {
    const value = data.get(name);
    return typeof value === "string" ? value : "";
  };
  const optional = (name: string) => raw(name).trim() || undefined;
  return {
    /** Untrimmed: for passwords and pasted payloads. */
    raw,
    text: (name: string) => raw(name).trim(),
    /** `undefined` when left empty. */
    optional,
    number: (name: string) => (optional(name) === undefined ? undefined : Number(raw(name))),
    /** A select's value, typed by its options. */
    choice<const Value extends string>(name: string, options: readonly Value[]) {
      const chosen = options.find((option) => option === raw(name));
      if (chosen === undefined) throw new Error(`Choose one of ${options.join(", ")}.`);
      return chosen;
    },
    checked: (name: string) => data.has(name),
    /** The values of all ticked checkboxes of one name. */
    all: (name: string) => data.getAll(name).filter((value) => typeof value === "string"),
    file(name: string) {
      const value = data.get(name);
      return value instanceof File && value.name !== "" ? value : undefined;
    },
  };
}

export type FormValues = ReturnType<typeof readForm>;
