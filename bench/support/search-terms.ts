import { searchDuties } from "@/lib/oversight/search/keep-terms";
import type { Scratch } from "@/tools/scratch/installation";

/** Makes the terms of all that waits for them, as the worker would. */
export async function indexQueued({ ctx }: Scratch): Promise<void> {
  for (const duty of searchDuties) while (await duty.run(ctx, new AbortController().signal));
}
