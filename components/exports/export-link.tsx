import type { QueryKey } from "@tanstack/react-query";
import { exportUrl } from "@/components/api/export-url";
import { DownloadLink } from "@/components/ui/button";

/** For a list operation that is shown as a `Table`. A `DataList` has its own button. */
export function ExportLink({ of, input = {} }: { of: { key: () => QueryKey }; input?: object }) {
  return <DownloadLink href={exportUrl(of, input)}>Export</DownloadLink>;
}
