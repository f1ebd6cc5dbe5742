import type { Payment } from "@/db/schema/payments";
import type { Source } from "@/db/schema/sources";
import { newId } from "@/lib/kernel/ids";
import type { PaymentNews } from "@/lib/providers/contract/facts";
import { derivePayment, type Derived } from "./derive";

/** A payment with everything that was ever said about it. */
export interface Dossier {
  source: Source;
  /** Its row as it was read; absent for a new one. */
  stored: Payment | undefined;
  payment: Payment;
  /** By notification. */
  news: Map<string, PaymentNews>;
  /** Its notifications that wait for the payment itself. */
  waiting: Set<string>;
}

export const ownIds = ({ id, aliases = [] }: PaymentNews): string[] => [id, ...aliases];

const everyNews = ({ news }: Dossier): PaymentNews[] => [...news.values()];

function isProvisional({ news }: Dossier): boolean {
  for (const { provisional } of news.values()) if (!provisional) return false;
  return true;
}

export const linksOf = (dossier: Dossier): Set<string> =>
  new Set(everyNews(dossier).flatMap(({ links = [] }) => links));
export const idsOf = (dossier: Dossier): Set<string> => new Set(everyNews(dossier).flatMap(ownIds));

/** The payments that a batch touches, in memory, found by any of their ids. */
export class Dossiers {
  private readonly byId = new Map<string, Dossier>();
  private readonly byName = new Map<string, Dossier>();
  private readonly byLink = new Map<string, Set<Dossier>>();

  constructor(stored: Dossier[]) {
    // A merged record comes last, so that its id leads to the payment that took it in.
    const merged = ({ payment }: Dossier) => Number(payment.mergedInto !== null);
    for (const dossier of stored.toSorted((a, b) => merged(a) - merged(b))) {
      this.byId.set(dossier.payment.id, dossier);
      this.index(dossier, [dossier.payment.externalId, ...idsOf(dossier)], linksOf(dossier));
    }
  }

  all(): Dossier[] {
    return [...this.byId.values()];
  }

  /** The payment that holds this one's news now. */
  survivorOf(paymentId: string): Dossier | undefined {
    const dossier = this.byId.get(paymentId);
    return dossier?.payment.mergedInto ? this.survivorOf(dossier.payment.mergedInto) : dossier;
  }

  /** The payments that take details from this record. */
  linkedTo({ source, payment }: Dossier): Dossier[] {
    return [...(this.byLink.get(`${source.id}:${payment.externalId}`) ?? [])];
  }

  derive(dossier: Dossier): Derived {
    const facts = everyNews(dossier).flatMap((news) => news.facts);
    for (const link of linksOf(dossier)) {
      const shared = this.byName.get(`${dossier.source.id}:${link}`);
      for (const news of shared?.news.values() ?? []) facts.push(...news.facts.filter(({ kind }) => kind === "detail"));
    }
    return derivePayment(facts);
  }

  /** The payment that the news is about, made if need be, and the stand-in records that it shows to be the same one. */
  resolve(source: Source, news: PaymentNews, now: Date): { dossier: Dossier; twins: Dossier[] } {
    const named = (id: string) => this.byName.get(`${source.id}:${id}`);
    const aliased = [...new Set((news.aliases ?? []).flatMap((alias) => named(alias) ?? []))];
    const standIns = aliased.filter(isProvisional);
    const firm = news.provisional ? aliased.find((other) => !standIns.includes(other)) : undefined;
    const own = named(news.id);
    const dossier =
      (own && !isProvisional(own) ? own : (firm ?? own ?? standIns[0])) ?? this.open(source, news.id, now);
    const twins = [...new Set([...(own ? [own] : []), ...standIns])];
    return { dossier, twins: twins.filter((twin) => twin !== dossier && !twin.payment.mergedInto) };
  }

  file(dossier: Dossier, notificationId: string, news: PaymentNews): void {
    const isBetterId = !news.provisional && !this.byName.has(`${dossier.source.id}:${news.id}`);
    const externalId = isBetterId ? news.id : dossier.payment.externalId;
    if (isBetterId || dossier.payment.mergedInto)
      dossier.payment = { ...dossier.payment, externalId, mergedInto: null };
    dossier.news.set(notificationId, news);
    this.index(dossier, ownIds(news), news.links ?? []);
  }

  merge(twin: Dossier, into: Dossier): void {
    for (const id of idsOf(twin)) this.byName.set(`${into.source.id}:${id}`, into);
    this.index(into, [], linksOf(twin));
    for (const [notificationId, news] of twin.news) into.news.set(notificationId, news);
    for (const notificationId of twin.waiting) into.waiting.add(notificationId);
    twin.news.clear();
    twin.waiting.clear();
    twin.payment = { ...twin.payment, mergedInto: into.payment.id };
  }

  private index(dossier: Dossier, ids: Iterable<string>, links: Iterable<string>): void {
    for (const id of ids) {
      const name = `${dossier.source.id}:${id}`;
      if (!this.byName.has(name)) this.byName.set(name, dossier);
    }
    for (const link of links) {
      const name = `${dossier.source.id}:${link}`;
      this.byLink.set(name, (this.byLink.get(name) ?? new Set<Dossier>()).add(dossier));
    }
  }

  private open(source: Source, externalId: string, now: Date): Dossier {
    const payment: Payment = {
      id: newId(now),
      sourceId: source.id,
      externalId,
      status: null,
      currency: null,
      amount: 0n,
      received: 0n,
      refunded: 0n,
      disputed: 0n,
      tax: null,
      fees: null,
      reference: null,
      email: null,
      particulars: null,
      parts: null,
      walletReference: null,
      topUpKey: null,
      shares: null,
      account: null,
      allocated: 0n,
      invoiceId: null,
      walletId: null,
      mergedInto: null,
      revision: 0,
      createdAt: now,
      paidAt: null,
      dueBy: null,
      updatedAt: now,
    };
    const dossier: Dossier = { source, stored: undefined, payment, news: new Map(), waiting: new Set() };
    this.byId.set(payment.id, dossier);
    return dossier;
  }
}
