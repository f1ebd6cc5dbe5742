// Reads a kept body again, only for the details that the release which first read it did not keep.
import { isProvidersOwn, type Origin } from "@/db/schema/inbox";
import type { Source } from "@/db/schema/sources";
import type { Headers } from "@/lib/kernel/http";
import { checkReading } from "@/lib/intake/inbox/check-reading";
import type { DetailFact, Fact, PaymentNews } from "@/lib/providers/contract/facts";
import { InvalidData } from "@/lib/providers/contract/provider";
import { transactionDetails } from "@/lib/providers/paymentic/particulars";
import { providerOf } from "@/lib/providers/registry";
import { readStripeObject } from "@/lib/providers/stripe/read";
import { stripeSettings } from "@/lib/providers/stripe/settings";
import { detailFacts } from "@/lib/providers/toolkit/details";
import { Fields } from "@/lib/providers/toolkit/fields";

export interface Kept {
  externalId: string;
  type: string;
  origin: Origin;
  body: Buffer;
  headers: string | null;
  sentAt: Date;
}

/** A pulled record was stored with its reading, so its provider has no `translate` for it. */
function factsOfRecord({ type, body, sentAt }: Kept, source: Source): Fact[] {
  const [record, at] = [Fields.ofBody(body), sentAt.getTime()];
  if (source.provider === "paymentic" && type === "record.transaction") return transactionDetails(record, at);
  if (source.provider !== "stripe" || type !== "record.payment") return [];
  const snapshot = { at, apiVersion: null, settings: stripeSettings.parse(source.settings) };
  return ["payment_intent", "charge"].flatMap((name) => {
    const object = record.optionalObject(name);
    return (object && readStripeObject(object.values, snapshot).payment?.facts) ?? [];
  });
}

function factsOf(kept: Kept, source: Source, id: string): Fact[] {
  if (!isProvidersOwn(kept.origin)) return factsOfRecord(kept, source);
  const headers = kept.headers === null ? undefined : (JSON.parse(kept.headers) as Headers);
  const translation = providerOf(source).translate({ ...kept, headers }, source.settings);
  const news = "payment" in translation ? translation.payment : undefined;
  // The source's settings may have changed since, so that the body now reads as another payment's.
  return news?.id === id ? news.facts : [];
}

const hasParticulars = (fact: Fact): boolean =>
  fact.kind === "detail" &&
  Boolean(fact.customerName ?? fact.customerId ?? fact.metadata ?? fact.method ?? fact.failure);

/** The facts that the news lacks. None names a reference, a wallet or a top-up, so none can move money. */
export function missingDetails(kept: Kept, source: Source, news: PaymentNews): DetailFact[] {
  if (news.facts.some(hasParticulars)) return [];
  try {
    const read = checkReading({ payment: { id: news.id, facts: factsOf(kept, source, news.id) } });
    return (read.payment?.facts ?? []).flatMap((fact) => {
      if (fact.kind !== "detail") return [];
      const { email, customerName, customerId, metadata, method, failure, referenceRank, at } = fact;
      return detailFacts({ email, customerName, customerId, metadata, method, failure, referenceRank, at });
    });
  } catch (error) {
    if (error instanceof InvalidData) return [];
    throw error;
  }
}
