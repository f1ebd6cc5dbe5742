import { endpoints } from "@/db/schema/outbox";
import { MINUTE_MS } from "@/lib/kernel/durations";
import { hasCome, type Duty } from "@/lib/kernel/duty";
import { isWebhook } from "../endpoints/change";
import { removeSilentListeners } from "./listeners";

export const listenerDuties: Duty[] = [
  {
    name: "remove silent listeners",
    everyMs: MINUTE_MS,
    rests: { unless: (ctx) => hasCome(ctx, endpoints.listensUntil, isWebhook) },
    run: removeSilentListeners,
  },
];
