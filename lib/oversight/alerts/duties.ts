import { hasDueNotifications } from "@/lib/intake/inbox/duties";
import type { Context } from "@/lib/kernel/context";
import { SECOND_MS } from "@/lib/kernel/durations";
import type { Duty } from "@/lib/kernel/duty";
import { sendNotices } from "@/lib/registers/outbox/notices/notify";
import { watchBacklog } from "./backlog-silence";
import { watchEndpoints } from "./endpoint-silence";
import { watchSources } from "./source-silence";
import { tellOwners } from "./tell";
import { beat, mayHaveStopped, watchWorker } from "./worker-silence";

const once = (work: (ctx: Context) => Promise<void>) => (ctx: Context) => work(ctx).then(() => false);

/** With no worker alive, the process that noticed has to get the word out itself. */
export async function standInForWorker(ctx: Context, signal: AbortSignal): Promise<boolean> {
  if (!(await watchWorker(ctx))) return false;
  await watchBacklog(ctx);
  await tellOwners(ctx);
  return sendNotices(ctx, signal);
}

export const alertDuties: Duty[] = [
  { name: "heartbeat", everyMs: 5 * SECOND_MS, rests: { atMostMs: 15 * SECOND_MS }, run: once(beat) },
  {
    name: "watch the backlog",
    everyMs: 15 * SECOND_MS,
    rests: { unless: hasDueNotifications },
    run: once(watchBacklog),
  },
  { name: "watch for quiet sources", everyMs: 60 * SECOND_MS, rests: {}, run: once(watchSources) },
  { name: "watch failing endpoints", everyMs: 60 * SECOND_MS, rests: {}, run: once(watchEndpoints) },
  { name: "tell owners", everyMs: 10 * SECOND_MS, rests: {}, run: once(tellOwners) },
  {
    name: "watch the worker",
    everyMs: 10 * SECOND_MS,
    rests: { unless: mayHaveStopped },
    watches: true,
    run: standInForWorker,
  },
];
