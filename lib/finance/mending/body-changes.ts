import { isLosslessNumber, parse, stringify } from "lossless-json";

const MAX_CHANGES_LISTED = 50;

function leaves(value: unknown, path: string, found: Map<string, string>): Map<string, string> {
  const members = typeof value === "object" && value !== null && !isLosslessNumber(value) ? Object.entries(value) : [];
  if (members.length === 0) return found.set(path, stringify(value) ?? "");
  // A key that holds a dot is quoted, so that no two fields share a path.
  for (const [key, member] of members)
    leaves(member, `${path && `${path}.`}${/^\w+$/.test(key) ? key : JSON.stringify(key)}`, found);
  return found;
}

function fieldsOf(body: string): Map<string, string> | undefined {
  try {
    return leaves(parse(body), "", new Map());
  } catch {
    return undefined;
  }
}

/** What an approver must see of a correction: each field that differs, or else both bodies whole. */
export function bodyChanges(stored: string, corrected: string): { label: string; value: string }[] {
  const [before, after] = [fieldsOf(stored), fieldsOf(corrected)];
  const paths = [...new Set([...(before?.keys() ?? []), ...(after?.keys() ?? [])])];
  const changed = paths.filter((path) => before?.get(path) !== after?.get(path));
  if (!before || !after || changed.length === 0 || changed.length > MAX_CHANGES_LISTED)
    return [
      { label: "As received", value: stored },
      { label: "As corrected", value: corrected },
    ];
  return changed.map((path) => ({
    label: path,
    value: `${before.get(path) ?? "(absent)"} → ${after.get(path) ?? "(absent)"}`,
  }));
}
