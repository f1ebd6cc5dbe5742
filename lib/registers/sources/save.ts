import { and, eq, gt } from "drizzle-orm";
import type { z } from "zod";
import { calls } from "@/db/schema/calls";
import { sources, type Source } from "@/db/schema/sources";
import type { Actor } from "@/lib/kernel/access";
import type { Transaction } from "@/lib/kernel/context";
import { HOUR_MS, later } from "@/lib/kernel/durations";
import { found, Refusal } from "@/lib/kernel/refusal";
import { seal, unseal } from "@/lib/kernel/sealing";
import type { Provider } from "@/lib/providers/contract/provider";
import { providerOf, PROVIDERS } from "@/lib/providers/registry";
import { apiColumns, checkSecret, NO_API, sealFurtherKeys } from "./credentials";
import { DEFAULT_OVERLAP_HOURS, type newSourceInput, type sourceChangeInput } from "./inputs";
import { checkOwner } from "./owners";
import { forgetVerifier } from "./verifier";

type Change = z.infer<typeof sourceChangeInput>;

function readSettings(provider: Provider, given: Record<string, unknown>): Source["settings"] {
  const parsed = provider.settings.safeParse(
    Object.fromEntries(Object.entries(given).filter(([, value]) => value !== null)),
  );
  if (parsed.success) return parsed.data;
  const issues = parsed.error.issues.map(({ path, message }) => `${["settings", ...path].join(".")}: ${message}`);
  throw new Refusal(422, issues.join("; "));
}

function sealSecret(tx: Transaction, source: Pick<Source, "provider" | "mode" | "settings">, secret?: string): Buffer {
  if (secret !== undefined) checkSecret(source, secret);
  else if (!providerOf(source).secretIsOptional) throw new Refusal(400, "secret: is required");
  return seal(tx, secret ?? "");
}

async function ownerColumns(tx: Transaction, input: Pick<Change, "ownerId" | "supportOwnerId" | "financeOwnerId">) {
  for (const field of ["ownerId", "supportOwnerId", "financeOwnerId"] as const) {
    const userId = input[field];
    if (userId) await checkOwner(tx, field, userId);
  }
  return {
    supportOwnerId: input.supportOwnerId ?? input.ownerId,
    financeOwnerId: input.financeOwnerId ?? input.ownerId,
  };
}

export async function createSource(
  tx: Transaction,
  actor: Actor,
  input: z.infer<typeof newSourceInput>,
): Promise<Source> {
  const { slug, mode, booksStartAt } = input;
  if (!Object.hasOwn(PROVIDERS, input.provider))
    throw new Refusal(422, `provider: must be one of ${Object.keys(PROVIDERS).join(", ")}`);
  const provider = providerOf(input);
  const settings = readSettings(provider, input.settings ?? {});
  const kind = { provider: input.provider, mode, settings };
  const { supportOwnerId = actor.userId, financeOwnerId = actor.userId } = await ownerColumns(tx, input);
  const [source] = await tx.db
    .insert(sources)
    .values({
      slug,
      name: input.name ?? slug,
      ...kind,
      sealedSecret: sealSecret(tx, kind, input.secret),
      sealedFurtherKeys: sealFurtherKeys(tx, { ...kind, sealedFurtherKeys: null }, input.furtherKeys),
      ...apiColumns(tx, { ...NO_API, ...kind }, input.api ?? null),
      supportOwnerId,
      financeOwnerId,
      booksStartAt,
      referencesRepeat: input.referencesRepeat,
      createdAt: tx.now(),
    })
    .onConflictDoNothing()
    .returning();
  if (!source) throw new Refusal(409, `slug: there is a source named ${slug} already`);
  return source;
}

function secretColumns(tx: Transaction, source: Source, { secret, overlapHours }: Change): Partial<Source> {
  const isNew = secret !== undefined && secret !== unseal(tx, source.sealedSecret);
  if (!isNew && overlapHours === undefined) return {};
  const stillValid =
    source.previousSecretUntil && source.previousSecretUntil > tx.now() ? source.sealedPreviousSecret : null;
  const replaced = isNew && {
    sealedSecret: sealSecret(tx, source, secret),
    secretVerified: false,
  };
  // A secret that has verified nothing is taken to be mistyped. The one before it keeps what overlap it has left.
  if (replaced && !source.secretVerified && overlapHours === undefined) return replaced;
  const hours = overlapHours ?? DEFAULT_OVERLAP_HOURS;
  const previous = hours === 0 ? null : isNew ? source.sealedSecret : stillValid;
  return {
    ...replaced,
    sealedPreviousSecret: previous,
    previousSecretUntil: previous && later(tx.now(), hours * HOUR_MS),
  };
}

export async function changeSource(tx: Transaction, change: Change): Promise<Source> {
  const [row] = await tx.db.select().from(sources).where(eq(sources.slug, change.slug)).for("no key update");
  const source = found(row, "source");
  const provider = providerOf(source);
  if (change.settings && provider.mappingVersion)
    throw new Refusal(422, "settings: a configured source is changed by saving a new version of its mapping");
  const settings = change.settings
    ? readSettings(provider, { ...source.settings, ...change.settings })
    : source.settings;
  const api = change.api === undefined ? undefined : apiColumns(tx, { ...source, settings }, change.api);
  const addressMoves = api !== undefined && api.apiBaseUrl !== source.apiBaseUrl;
  const [changed] = await tx.db
    .update(sources)
    .set({
      name: change.name,
      booksStartAt: change.booksStartAt,
      referencesRepeat: change.referencesRepeat,
      settings,
      ...(await ownerColumns(tx, change)),
      ...secretColumns(tx, { ...source, settings }, change),
      sealedFurtherKeys: sealFurtherKeys(tx, { ...source, settings }, change.furtherKeys, { addressMoves }),
      ...api,
    })
    .where(eq(sources.id, source.id))
    .returning();
  // Calls that failed under the old credentials need not wait out their back-off.
  if (api)
    await tx.db
      .update(calls)
      .set({ dueAt: tx.now() })
      .where(and(eq(calls.sourceId, source.id), gt(calls.dueAt, tx.now())));
  forgetVerifier(tx, source.slug);
  return found(changed, "source");
}
