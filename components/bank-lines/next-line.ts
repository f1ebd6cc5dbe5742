import { client } from "@/components/api/client";
import type { Line } from "./line";

const QUEUE = "/bank/lines?state=unmatched";
const MAX_PAGES = 10;

/** The page of the unmatched line that follows this one in the list, or else of the first. With none, the list. */
export async function nextUnmatched(current?: Pick<Line, "id" | "bookedOn">): Promise<string> {
  const isLater = ({ id, bookedOn }: Line) => !current || bookedOn < current.bookedOn || id < current.id;
  for (const to of current ? [current.bookedOn, undefined] : [undefined]) {
    let cursor: string | undefined;
    for (let pages = 0; pages < MAX_PAGES; pages++) {
      const page = await client.bankLines.list({ state: "unmatched", to, cursor, limit: 200 });
      const next = page.data.find((line) => !line.proposalId && line.id !== current?.id && (!to || isLater(line)));
      if (next) return `/bank/lines/${next.id}`;
      if (!page.nextCursor) break;
      cursor = page.nextCursor;
    }
  }
  return QUEUE;
}
