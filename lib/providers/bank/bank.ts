// Customers' transfers are payments, so they need a source. Theirs is fed by bank statements, and takes no webhooks.
import { z } from "zod";
import { DAY_MS } from "@/lib/kernel/durations";
import type { Provider } from "../contract/provider";
import { standardSamples } from "../standard/samples";
import { standardSender } from "../standard/sender";
import { plainReply } from "../toolkit/replies";

export const BANK = "bank";

export const isBank = ({ provider }: { provider: string }): boolean => provider === BANK;

const NO_WEBHOOKS = "This source takes transfers from bank statements, and no notifications.";

export const bank: Provider = {
  title: "Bank statements",
  settings: z.strictObject({}),
  guide: { secret: NO_WEBHOOKS, steps: ["Upload statements under Bank, Statements."], events: [] },
  retryHorizonMs: () => DAY_MS,
  secretHeaders: () => [],
  checkSecret: () => undefined,
  verify: () => NO_WEBHOOKS,
  identify: ({ body }) => [{ externalId: undefined, type: undefined, sentAt: undefined, content: body }],
  acknowledge: () => plainReply("OK"),
  // Every provider has these two. Nothing is passed on in its name, and samples go only to a test source.
  sender: standardSender,
  samples: standardSamples,
  translate: () => ({ ignored: NO_WEBHOOKS }),
};
