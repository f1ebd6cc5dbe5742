import { and, desc, eq, inArray, or } from "drizzle-orm";
import { exceptions } from "@/db/schema/exceptions";
import { notifications } from "@/db/schema/inbox";
import { invoices } from "@/db/schema/invoices";
import { transfers } from "@/db/schema/ledger";
import { backlog, endpoints, messages } from "@/db/schema/outbox";
import { sources } from "@/db/schema/sources";
import { spellAmount } from "@/lib/kernel/money/amount";
import { EXCEPTION_KINDS, type ExceptionKind } from "@/lib/registers/exceptions/kinds";
import { isWebhook } from "@/lib/registers/outbox/endpoints/change";
import { priced } from "./hit";
import { anyOf, closeAs, closenessOf, isExact, matchingTerms, startingWith, type Finder } from "./match";

export const findInvoices: Finder = async (ctx, query) => {
  const rows = await ctx.db
    .select()
    .from(invoices)
    .where(
      anyOf(invoices, query, matchingTerms(query, "invoice"), ...startingWith(invoices, invoices.reference, query)),
    )
    .orderBy(desc(invoices.id));
  return rows.map(({ id, reference, status, amount, paid, currency, mode, createdAt }) => ({
    kind: "invoice",
    id,
    title: reference,
    detail: paid === 0n ? "No money has been booked for it." : `${spellAmount(paid, currency)} has been booked for it.`,
    status,
    ...priced(amount, currency),
    mode,
    at: createdAt,
    page: `/invoices/${id}`,
    ...closeAs(closenessOf(query, "invoice", id, reference)),
  }));
};

export const findNotifications: Finder = async (ctx, query) => {
  const { id, externalId, type, state, receivedAt } = notifications;
  const rows = await ctx.db
    .select({ id, externalId, type, state, receivedAt, source: sources.name, mode: sources.mode })
    .from(notifications)
    .innerJoin(sources, eq(sources.id, notifications.sourceId))
    .where(anyOf(notifications, query, ...startingWith(notifications, externalId, query)))
    .orderBy(desc(id));
  return rows.map((row) => ({
    kind: "notification",
    id: row.id,
    title: row.externalId,
    detail: `${row.type} from ${row.source}`,
    status: row.state,
    ...priced(),
    mode: row.mode,
    at: row.receivedAt,
    page: `/inbox/${row.id}`,
    exact: isExact(query, row.id, row.externalId),
  }));
};

export const findMessages: Finder = async (ctx, query) => {
  const rows = await ctx.db
    .select({ id: messages.id, type: messages.type, at: messages.createdAt, endpoint: endpoints, state: backlog.state })
    .from(messages)
    .innerJoin(endpoints, eq(endpoints.id, messages.endpointId))
    .leftJoin(backlog, and(eq(backlog.seq, messages.seq), eq(backlog.acknowledged, false)))
    .where(and(inArray(messages.id, query.spellings), eq(endpoints.kind, "webhook")));
  return rows.map(({ id, type, at, endpoint, state }) => ({
    kind: "message",
    id,
    title: id,
    detail: `${type} to ${endpoint.name}`,
    status: state ?? "delivered",
    ...priced(),
    mode: endpoint.mode,
    at,
    page: `/messages/${id}`,
    exact: true,
  }));
};

/** A transfer is shown on the page of the record that caused it. */
export const findTransfers: Finder = async (ctx, query) => {
  const rows = await ctx.db
    .select()
    .from(transfers)
    .where(or(anyOf(transfers, query), inArray(transfers.key, query.spellings)));
  return rows.map((row) => ({
    kind: "transfer",
    id: row.id,
    title: row.key,
    detail: `Booked: debit ${row.debit}, credit ${row.credit}.`.replaceAll("_", " "),
    status: null,
    ...priced(row.amount, row.currency),
    mode: row.mode,
    at: row.effectiveAt,
    page:
      (row.paymentId && `/payments/${row.paymentId}`) ??
      (row.walletId && `/wallets/${row.walletId}`) ??
      (row.invoiceId && `/invoices/${row.invoiceId}`) ??
      (row.notificationId ? `/inbox/${row.notificationId}` : "/ledger"),
    exact: true,
  }));
};

export const findExceptions: Finder = async (ctx, query) => {
  const rows = query.id ? await ctx.db.select().from(exceptions).where(eq(exceptions.id, query.id)) : [];
  return rows.map(({ id, kind, cause, status, amount, currency, raisedAt }) => ({
    kind: "exception",
    id,
    title: EXCEPTION_KINDS[kind as ExceptionKind].title,
    detail: cause,
    status,
    ...priced(amount, currency),
    mode: null,
    at: raisedAt,
    page: `/exceptions/${id}`,
    exact: true,
  }));
};

export const findSources: Finder = async (ctx, query) => {
  const rows = await ctx.db
    .select()
    .from(sources)
    .where(or(inArray(sources.slug, query.spellings), inArray(sources.name, query.spellings)));
  return rows.map(({ slug, name, provider, mode, createdAt }) => ({
    kind: "source",
    id: slug,
    title: name,
    detail: `Takes notifications from ${provider}.`,
    status: null,
    ...priced(),
    mode,
    at: createdAt,
    page: `/sources/${slug}`,
    exact: true,
  }));
};

export const findEndpoints: Finder = async (ctx, query) => {
  const rows = await ctx.db
    .select()
    .from(endpoints)
    .where(and(isWebhook, or(anyOf(endpoints, query), inArray(endpoints.name, query.spellings))));
  return rows.map(({ id, name, paused, mode, createdAt }) => ({
    kind: "endpoint",
    id,
    title: name,
    detail: "Receives messages from the outbox.",
    status: paused ? "paused" : null,
    ...priced(),
    mode,
    at: createdAt,
    page: `/endpoints/${id}`,
    exact: true,
  }));
};
