import type Stripe from "stripe";
import { errorMessage } from "@/lib/kernel/log";
import { excerpt } from "@/lib/kernel/text";
import { ApiFailure, type ApiAccess } from "../contract/records";
import { patiently, type Failure } from "../toolkit/records-calls";
import { stripeClient } from "./client";

const PAGE_SIZE = 100;

interface Paging {
  limit: number;
  starting_after?: string;
}

export type StripeReader = Awaited<ReturnType<typeof openStripeReader>>;

/** Reads from Stripe's API at a steady pace, and pages to the very end or fails. */
export async function openStripeReader(access: ApiAccess, connectedAccount: string | null = null) {
  const settings = connectedAccount ? { ...access.settings, account: connectedAccount } : access.settings;
  const sdk = await stripeClient({ ...access, settings });

  function failureOf(error: unknown): Failure {
    if (!(error instanceof sdk.errors.StripeError)) throw error;
    // Stripe's message for a wrong key quotes a part of it.
    const detail = error.statusCode === 401 ? "the key is not valid" : errorMessage(error.detail ?? error);
    return { status: error.statusCode, detail: excerpt(detail, 200), retryAfter: error.headers?.["retry-after"] };
  }

  const read = <T>(call: () => Promise<T>): Promise<T> =>
    patiently(access, "Stripe", () => call().then((value) => ({ value }), failureOf));

  /** Undefined if Stripe has no such object. */
  const find = <T>(call: () => Promise<T>): Promise<T | undefined> =>
    read(() =>
      call().catch((error: unknown) => {
        if (error instanceof sdk.errors.StripeError && error.code === "resource_missing") return undefined;
        throw error;
      }),
    );

  /** Whether the key may make a call. A restricted one is refused what it was not given. */
  const mayRead = (call: () => Promise<unknown>): Promise<boolean> =>
    read(() =>
      call().then(
        () => true,
        (error: unknown) => {
          if (error instanceof sdk.errors.StripeError && [403, 404].includes(error.statusCode ?? 0)) return false;
          throw error;
        },
      ),
    );

  async function* pages<T extends { id: string }>(
    list: (paging: Paging) => Promise<Stripe.ApiList<T>>,
  ): AsyncGenerator<T[]> {
    for (let after: string | undefined; ;) {
      const page = await read(() => list({ limit: PAGE_SIZE, starting_after: after }));
      if (!Array.isArray(page.data)) throw new ApiFailure("Stripe's reply is not a list.");
      yield page.data;
      if (!page.has_more) return;
      const last = page.data.at(-1)?.id;
      if (!last || last === after) throw new ApiFailure("Stripe says that there are more records, but gives none.");
      after = last;
    }
  }

  async function all<T extends { id: string }>(list: (paging: Paging) => Promise<Stripe.ApiList<T>>): Promise<T[]> {
    const items: T[] = [];
    for await (const page of pages(list)) items.push(...page);
    return items;
  }

  return { access, connectedAccount, sdk, read, find, mayRead, pages, all };
}

/** One for each account that the source has heard from. A source that names an account has only that one. */
export async function* openStripeReaders(access: ApiAccess, since?: Date): AsyncGenerator<StripeReader> {
  const accounts = access.settings.account ? undefined : await access.known?.accounts(since);
  for (const account of accounts ?? [null]) yield openStripeReader(access, account);
}

export const idOf = (link: string | { id: string } | null | undefined): string | undefined =>
  typeof link === "string" ? link : link?.id;

export const expanded = <T extends object>(link: string | T | null | undefined): T | undefined =>
  typeof link === "object" && link !== null ? link : undefined;
