// A notification's facts are what the present mapping reads from it. So a mapping comes into use only together with
// the books that follow from it, and a later replay finds nothing left to change.
import { and, eq } from "drizzle-orm";
import { isAnyOf } from "@/db/bulk";
import type { Mapping } from "@/db/formats/mapping/schema";
import { notifications } from "@/db/schema/inbox";
import { mappingVersions } from "@/db/schema/mappings";
import { sources, type Source } from "@/db/schema/sources";
import { replayInBackground } from "@/lib/intake/replays/run";
import type { Transaction } from "@/lib/kernel/context";
import { found, Refusal } from "@/lib/kernel/refusal";
import { fetchApi } from "@/lib/providers/configurable/fetch";
import { checkSecretFor } from "@/lib/providers/configurable/verify";
import { raiseExceptions } from "@/lib/registers/exceptions/raise";
import { NO_API } from "@/lib/registers/sources/credentials";
import { forgetVerifier, verifierOf } from "@/lib/registers/sources/verifier";
import { doubtException } from "./expired";
import { assessImpact, scopeOf, type Impact } from "./impact";
import { rebook } from "./rebook";
import { configurationOf } from "./versions";
import { hasBody } from "./window";

export interface MappingChange {
  slug: string;
  mapping: Mapping;
  basedOn?: number;
  /** Reads everything again even if the mapping reads as the present one does. */
  rebook?: boolean;
}

/** Keeps other changes of the source out, and refuses a mapping that does not fit it. */
export async function lockSource(tx: Transaction, { slug, mapping, basedOn }: MappingChange): Promise<Source> {
  const [row] = await tx.db.select().from(sources).where(eq(sources.slug, slug)).for("no key update");
  const source = found(row, "source");
  const current = configurationOf(source).version;
  if (basedOn !== undefined && basedOn !== current)
    throw new Refusal(409, `Someone saved version ${current} while you were changing version ${basedOn}.`);
  const unfit = checkSecretFor(mapping.verify, verifierOf(tx, source).secret);
  if (unfit) throw new Refusal(422, `mapping.verify: ${unfit} Change the source's secret first.`);
  // Otherwise whoever may edit a mapping could have the stored key sent to an address of their own.
  const [was, is] = [configurationOf(source).mapping, mapping].map((one) => fetchApi(one)?.baseUrls[source.mode]);
  if (source.sealedApiKey && !source.apiBaseUrl && is !== undefined && is !== was)
    throw new Refusal(
      422,
      "mapping.fetch: The source's API key was given for another address. Set the new address with the key on the source's page first.",
    );
  return source;
}

/**
 * Nothing may be booked between the assessment and the commit. The strong lock holds back the source's intake. No worker
 * can claim its unfinished notifications, and one that has read the old mapping finds its lease gone.
 */
async function holdIntake(tx: Transaction, source: Source): Promise<void> {
  const { sourceId, state } = notifications;
  await tx.db.select().from(sources).where(eq(sources.id, source.id)).for("update");
  await tx.db
    .update(notifications)
    .set({ leaseId: null, leaseUntil: null })
    .where(and(eq(sourceId, source.id), isAnyOf(state, ["queued", "retrying", "waiting"])));
}

export function refuseUnfit({ view: { refusal } }: Impact): void {
  if (refusal) throw new Refusal(409, refusal);
}

/** Puts a mapping to use. Only an approved one may move money. */
export async function installMapping(
  tx: Transaction,
  change: MappingChange,
  { userId, reason, approved }: { userId: string; reason: string; approved: boolean },
) {
  const { mapping } = change;
  const source = await lockSource(tx, change);
  const version = configurationOf(source).version + 1;
  const order = { userId, reason: `Mapping version ${version}: ${reason}` };
  const scope = await scopeOf(tx, source, mapping, { always: change.rebook });
  const { older } = scope.window;
  const background = { ...order, ownerId: source.supportOwnerId, scope: `The older notifications of ${source.slug}` };
  if (older) await replayInBackground(tx, background, and(older, hasBody));

  if (scope.rereads) await holdIntake(tx, source);
  const impact = await assessImpact(tx, source, mapping, scope);
  refuseUnfit(impact);
  if (impact.view.isProposal && !approved)
    throw new Refusal(409, "A notification has just come that this mapping reads differently. Save it again.");

  await tx.db
    .update(sources)
    .set({ settings: { version, mapping }, ...(!mapping.fetch && NO_API) })
    .where(eq(sources.id, source.id));
  await tx.db
    .insert(mappingVersions)
    .values({ sourceId: source.id, version, mapping, savedAt: tx.now(), userId, reason });
  forgetVerifier(tx, source.slug);
  await raiseExceptions(
    tx,
    impact.doubts.map((doubt) => doubtException(source, version, doubt)),
  );
  return rebook(tx, source, impact, order);
}
