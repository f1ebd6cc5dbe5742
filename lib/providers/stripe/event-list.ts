import { DAY_MS } from "@/lib/kernel/durations";
import type { Sender } from "../contract/sender";
import { jsonRequest } from "../toolkit/composing";
import { secondsOf } from "../toolkit/times";
import { STRIPE_HEADERS } from "./compose";
import { openStripeReader } from "./records-api";

/** It asks for every type, since Stripe filters by at most twenty. */
export const stripeArchive: Sender<unknown>["archive"] = {
  keepsMs: 30 * DAY_MS,
  async *list(access, { from, to }, account) {
    const { sdk, pages } = await openStripeReader(access, account);
    const created = { gte: secondsOf(from), lt: secondsOf(to) + 1 };
    for await (const page of pages((paging) => sdk.events.list({ ...paging, created })))
      yield page.map((event) => jsonRequest(account ? { ...event, account } : event, STRIPE_HEADERS, 2));
  },
};
