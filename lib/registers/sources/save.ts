import { eq } from "drizzle-orm";
import type { z } from "zod";
import { sources, type Source } from "@/db/schema/sources";
import type { Actor } from "@/lib/kernel/access";
import type { Transaction } from "@/lib/kernel/context";
import { HOUR_MS, later } from "@/lib/kernel/durations";
import { checkUrl } from "@/lib/kernel/network/guard";
import { found, Refusal } from "@/lib/kernel/refusal";
import { seal, unseal } from "@/lib/kernel/sealing";
import type { Provider } from "@/lib/providers/contract/provider";
import { providerOf, PROVIDERS } from "@/lib/providers/registry";
import { DEFAULT_OVERLAP_HOURS, type apiInput, type newSourceInput, type sourceChangeInput } from "./inputs";
import { checkOwner } from "./owners";
import { forgetVerifier } from "./verifier";

type Change = z.infer<typeof sourceChangeInput>;
type ApiColumns = Pick<Source, "apiBaseUrl" | "apiPointId" | "sealedApiKey">;

const NO_API: ApiColumns = { apiBaseUrl: null, apiPointId: null, sealedApiKey: null };

function readSettings(provider: Provider, given: Record<string, unknown>): Source["settings"] {
  const parsed = provider.settings.safeParse(
    Object.fromEntries(Object.entries(given).filter(([, value]) => value !== null)),
  );
  if (parsed.success) return parsed.data;
  const issues = parsed.error.issues.map(({ path, message }) => `${["settings", ...path].join(".")}: ${message}`);
  throw new Refusal(422, issues.join("; "));
}

function sealSecret(tx: Transaction, provider: Provider, secret: string, settings: Source["settings"]): Buffer {
  const fault = provider.checkSecret(secret, settings);
  if (fault) throw new Refusal(422, `secret: ${fault}`);
  return seal(tx, secret);
}

function apiColumns(
  tx: Transaction,
  source: ApiColumns & Pick<Source, "provider" | "mode">,
  api: z.infer<typeof apiInput>,
): ApiColumns {
  const { records, title } = providerOf(source);
  if (!records) throw new Refusal(422, `api: Quittance calls no API for ${title}`);
  const apiBaseUrl =
    api.baseUrl === undefined
      ? source.apiBaseUrl
      : api.baseUrl
        ? checkUrl(tx, api.baseUrl, source.mode).href.replace(/\/$/, "")
        : null;
  // Otherwise whoever may edit a source could have its stored key sent to an address of their own.
  const keptKey = apiBaseUrl === source.apiBaseUrl ? source.sealedApiKey : null;
  const sealedApiKey = api.key ? seal(tx, api.key) : keptKey;
  if (!sealedApiKey)
    throw new Refusal(422, `api.key: is required${source.sealedApiKey ? " again when the address changes" : ""}`);
  const apiPointId = api.pointId ?? source.apiPointId;
  if (records.needsPointId && !apiPointId) throw new Refusal(422, "api.pointId: is required");
  return { apiBaseUrl, apiPointId, sealedApiKey };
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
  const { supportOwnerId = actor.userId, financeOwnerId = actor.userId } = await ownerColumns(tx, input);
  const [source] = await tx.db
    .insert(sources)
    .values({
      slug,
      name: input.name ?? slug,
      provider: input.provider,
      mode,
      settings,
      sealedSecret: sealSecret(tx, provider, input.secret, settings),
      ...(input.api && apiColumns(tx, { ...NO_API, provider: input.provider, mode }, input.api)),
      supportOwnerId,
      financeOwnerId,
      booksStartAt,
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
    sealedSecret: sealSecret(tx, providerOf(source), secret, source.settings),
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
  const [changed] = await tx.db
    .update(sources)
    .set({
      name: change.name,
      booksStartAt: change.booksStartAt,
      settings,
      ...(await ownerColumns(tx, change)),
      ...secretColumns(tx, { ...source, settings }, change),
      ...(change.api === null ? NO_API : change.api && apiColumns(tx, source, change.api)),
    })
    .where(eq(sources.id, source.id))
    .returning();
  forgetVerifier(tx, source.slug);
  return found(changed, "source");
}
