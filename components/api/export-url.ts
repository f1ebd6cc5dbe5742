import type { QueryKey } from "@tanstack/react-query";
import { exportAddress, exportName } from "@/lib/kernel/exports/addresses";

/** Where a list operation's rows are as CSV, under the same input. */
export function exportUrl(operation: { key: () => QueryKey }, input: unknown) {
  const [path] = operation.key() as [string[]];
  return exportAddress(exportName(path), Object(input) as object);
}
