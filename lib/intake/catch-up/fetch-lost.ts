// Finds the notifications about some payments in the provider's own list of them.
import type { Source } from "@/db/schema/sources";
import { HOUR_MS, MINUTE_MS } from "@/lib/kernel/durations";
import { storableId } from "@/lib/kernel/text";
import type { PaymentNews } from "@/lib/providers/contract/facts";
import type { ApiAccess, Range } from "@/lib/providers/contract/records";
import type { WireRequest } from "@/lib/providers/contract/sender";
import { providerOf } from "@/lib/providers/registry";
import { gistOf, readingOf } from "@/lib/registers/outbox/news";
import { happenedAt, type History } from "./history";
import type { Untold } from "./untold";

/** A request that did not come through intake, read as intake would read it. */
export interface Lost extends WireRequest {
  externalId: string | undefined;
  type: string;
  sentAt: Date;
  news: PaymentNews | undefined;
  gist: string | undefined;
}

export function readLost(source: Source, request: WireRequest, now: Date): Lost {
  const [identity] = providerOf(source).identify({ ...request, receivedAt: now }, source.settings);
  const externalId = identity?.externalId && storableId(identity.externalId);
  const type = storableId(identity?.type || "unknown");
  const sentAt = identity?.sentAt ?? now;
  const read = readingOf(source, { ...request, externalId: externalId ?? "", type, sentAt });
  const reading = (read?.mode ?? source.mode) === source.mode ? read : undefined;
  return { ...request, externalId, type, sentAt, news: reading?.payment, gist: gistOf(source, type, reading) };
}

/** When the notifications of these changes can have been made. A payment that went through is soon done with. */
export function rangeOf({ payment }: History, untold: Untold[], now: Date): Range {
  const times = untold.map(({ fact }) => (fact.kind === "status" ? +payment.createdAt : happenedAt(fact)));
  const ends = untold.map(({ fact }) => (fact.kind === "status" && fact.status === "paid" ? fact.at + HOUR_MS : +now));
  return { from: new Date(Math.min(...times) - MINUTE_MS), to: new Date(Math.min(Math.max(...ends), +now)) };
}

const namesIn = ({ id, aliases = [] }: PaymentNews) => [id, ...aliases];

/** By payment, oldest first. The payments are of one source and one account. */
export async function fetchLost(
  source: Source,
  access: ApiAccess,
  histories: History[],
  range: Range,
): Promise<Map<string, Lost[]>> {
  const paymentNamed = new Map(
    histories.flatMap(({ payment, said }) =>
      said.flatMap(({ news }) => namesIn(news).map((name) => [name, payment.id] as const)),
    ),
  );
  const paymentOf = ({ news }: Lost) =>
    news &&
    namesIn(news)
      .map((name) => paymentNamed.get(name))
      .find(Boolean);
  const kept: Lost[] = [];
  const pages = providerOf(source).sender.archive?.list(access, range, histories[0]?.payment.account ?? null) ?? [];
  for await (const page of pages)
    for (const lost of page.map((request) => readLost(source, request, access.now()))) {
      const paymentId = paymentOf(lost);
      // An invoice's event may name no payment, and only another event says whose it is.
      if (paymentId || lost.news?.facts.every(({ kind }) => kind === "detail")) kept.push(lost);
      if (paymentId) for (const link of lost.news?.links ?? []) paymentNamed.set(link, paymentId);
    }
  for (const { payment, said } of histories)
    for (const link of said.flatMap(({ news }) => news.links ?? [])) paymentNamed.set(link, payment.id);

  const found = new Map<string, Lost[]>();
  for (const lost of kept.reverse()) {
    const paymentId = paymentOf(lost);
    if (paymentId) found.set(paymentId, [...(found.get(paymentId) ?? []), lost]);
  }
  return found;
}
