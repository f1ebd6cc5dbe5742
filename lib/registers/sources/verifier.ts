import { and, eq, inArray } from "drizzle-orm";
import { sources, type Source } from "@/db/schema/sources";
import { afterCommit, perProcess, type Context } from "@/lib/kernel/context";
import { unseal } from "@/lib/kernel/sealing";
import type { Arrival, Provider } from "@/lib/providers/contract/provider";
import { providerOf } from "@/lib/providers/registry";
import { furtherKeysOf } from "./credentials";

export const SLUG = /^[a-z0-9][a-z0-9_-]{0,63}$/;
/** How long another process may go on accepting a secret that was withdrawn. */
const CACHE_MS = 1000;

/** A source with its secrets in the clear. */
export interface Verifier {
  source: Source;
  provider: Provider;
  secret: string;
  previousSecret: string | undefined;
  furtherSecrets: string[];
}

export const verifierOf = (ctx: Context, source: Source): Verifier => ({
  source,
  provider: providerOf(source),
  secret: unseal(ctx, source.sealedSecret),
  previousSecret: source.sealedPreviousSecret ? unseal(ctx, source.sealedPreviousSecret) : undefined,
  furtherSecrets: furtherKeysOf(ctx, source).map(({ secret }) => secret),
});

/** The secrets that the source accepts at a time, its own first. */
export function secretsAt({ source, secret, previousSecret, furtherSecrets }: Verifier, at: Date): string[] {
  const overlaps = previousSecret && source.previousSecretUntil && at < source.previousSecretUntil;
  return [secret, ...(overlaps ? [previousSecret] : []), ...furtherSecrets];
}

/** Notes the first request that the present secret verifies. It waits for no lock, since a later request will do. */
export async function noteVerified(ctx: Context, verifier: Verifier, arrival: Arrival): Promise<void> {
  const { source, provider, secret } = verifier;
  if (source.secretVerified || provider.verify(arrival, secret, source.settings, source)) return;
  source.secretVerified = true;
  const unchanged = ctx.db
    .select({ id: sources.id })
    .from(sources)
    .where(and(eq(sources.id, source.id), eq(sources.sealedSecret, source.sealedSecret)))
    .for("no key update", { skipLocked: true });
  await ctx.db.update(sources).set({ secretVerified: true }).where(inArray(sources.id, unchanged));
}

interface Entry {
  verifier: Promise<Verifier | undefined>;
  /** Absent while the query is in flight, when everyone shares it. */
  loadedAt?: number;
}

const cacheOf = perProcess(() => new Map<string, Entry>());

export function findVerifier(ctx: Context, slug: string, { fresh = false } = {}): Promise<Verifier | undefined> {
  if (!SLUG.test(slug)) return Promise.resolve(undefined);
  const cache = cacheOf(ctx);
  const known = cache.get(slug);
  if (known && (known.loadedAt === undefined || (!fresh && performance.now() - known.loadedAt < CACHE_MS)))
    return known.verifier;

  const load = async () => {
    const [source] = await ctx.db.select().from(sources).where(eq(sources.slug, slug));
    return source && verifierOf(ctx, source);
  };
  const entry: Entry = { verifier: load() };
  cache.set(slug, entry);
  entry.verifier.then(
    (verifier) => {
      if (verifier) entry.loadedAt = performance.now();
      else cache.delete(slug);
    },
    () => cache.delete(slug),
  );
  return entry.verifier;
}

/** Call after any change to a source's secret or settings. */
export const forgetVerifier = (ctx: Context, slug: string): void => afterCommit(ctx, () => cacheOf(ctx).delete(slug));
