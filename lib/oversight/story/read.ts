// A payment's story: all that happened to it, in plain words and in order.
import { eq } from "drizzle-orm";
import { z } from "zod";
import { notifications } from "@/db/schema/inbox";
import { transfers } from "@/db/schema/ledger";
import { payments } from "@/db/schema/payments";
import { readTellings } from "@/lib/books/telling/read";
import type { Actor } from "@/lib/kernel/access";
import type { Context } from "@/lib/kernel/context";
import { found } from "@/lib/kernel/refusal";
import { termMatcher } from "@/lib/oversight/search/matcher";
import { openGapsAbout } from "@/lib/oversight/search/open-gaps";
import { troubleAbout } from "@/lib/oversight/search/trouble";
import { describeBooking } from "@/lib/oversight/search/verdict";
import { loadSources } from "@/lib/registers/sources/find";
import { allocations, bookings } from "./booking";
import { storyLineView, tone, type LineMaker, type StoryLine, type Subject } from "./line";
import { neighbours } from "./neighbours";
import { payouts } from "./payouts";
import { disputesMade, fraudWarnings, refundsMade } from "./returns";
import { told, toldInBrief } from "./told";
import { declines, statuses } from "./tries";
import { troubles, unprocessed } from "./unbooked";
import { exceptionsAndProposals, notes } from "./work";

/** Lines of one instant are told in this order. */
const MAKERS: LineMaker[] = [
  declines,
  statuses,
  bookings,
  refundsMade,
  disputesMade,
  allocations,
  fraudWarnings,
  told,
  neighbours,
  troubles,
  unprocessed,
  exceptionsAndProposals,
  notes,
  payouts,
];

const MAX_LINES = 200;
const MAX_NAMES = 20;

export const storyView = z.object({
  summary: z.object({ text: z.string(), tone }).describe("Where the payment stands now."),
  lines: z.array(storyLineView).describe(`Oldest first. Of more than ${MAX_LINES}, the middle is left out.`),
  linesLeftOut: z.int(),
});

async function readSubject(ctx: Context, { role }: Actor, id: string): Promise<Subject> {
  const payment = found((await ctx.db.select().from(payments).where(eq(payments.id, id)))[0], "payment");
  const sources = await loadSources(ctx, [payment]);
  const filed = await ctx.db
    .select({ id: notifications.id, reading: notifications.facts })
    .from(notifications)
    .where(eq(notifications.paymentId, id));
  const news = filed.flatMap(({ id, reading }) => (reading?.payment ? { ...reading.payment, notificationId: id } : []));
  const ids = news.flatMap(({ id, aliases = [] }) => [id, ...aliases]);
  const names = [...new Set([payment.externalId, ...ids])].slice(0, MAX_NAMES);
  const known = [{ source: sources(payment.sourceId), ids: names, reference: payment.reference }];
  const matcher = await termMatcher(ctx);
  return {
    payment,
    source: sources(payment.sourceId),
    role,
    names,
    facts: news.flatMap(({ facts, notificationId }) => facts.map((fact) => ({ ...fact, notificationId }))),
    transfers: await ctx.db.select().from(transfers).where(eq(transfers.paymentId, id)).orderBy(transfers.id),
    tellings: (await readTellings(ctx, sources, [payment])).get(id) ?? [],
    troubles: (await troubleAbout(ctx, matcher, known)).flat(),
    gaps: (await openGapsAbout(ctx, matcher, known)).flat(),
  };
}

function summaryOf(subject: Subject, lines: StoryLine[]): z.infer<typeof storyView>["summary"] {
  const { payment, tellings } = subject;
  const paidElsewhere = lines.filter(({ kind }) => kind === "order_paid");
  const sentences = [
    describeBooking(payment, subject),
    paidElsewhere.some(({ tone }) => tone === "warning") && "The same amount was paid again for this order.",
    paidElsewhere.length > 0 && !payment.paidAt && "Another payment for this order was paid.",
    toldInBrief(tellings),
    lines.some(({ kind, tone }) => kind === "exception" && tone === "danger") && "An exception about it is open.",
  ];
  const has = (tone: StoryLine["tone"]) => lines.some((line) => line.tone === tone);
  const settled = payment.paidAt ? "success" : "neutral";
  return {
    text: sentences.filter(Boolean).join(" "),
    tone: (["danger", "warning", "info"] as const).find(has) ?? settled,
  };
}

export async function readStory(ctx: Context, actor: Actor, id: string): Promise<z.infer<typeof storyView>> {
  const subject = await readSubject(ctx, actor, id);
  const made = await Promise.all(MAKERS.map(async (make) => make(subject, ctx)));
  const isStart = ({ kind }: StoryLine) => Number(kind === "pending");
  const lines = made.flat().sort((a, b) => a.at.getTime() - b.at.getTime() || isStart(b) - isStart(a));
  const linesLeftOut = Math.max(lines.length - MAX_LINES, 0);
  return { summary: summaryOf(subject, lines), lines: lines.toSpliced(MAX_LINES / 2, linesLeftOut), linesLeftOut };
}
