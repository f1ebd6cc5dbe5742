import { and, eq } from "drizzle-orm";
import { isAnyOf } from "@/db/bulk";
import type { Mapping } from "@/db/formats/mapping/schema";
import { notifications } from "@/db/schema/inbox";
import { mappingVersions } from "@/db/schema/mappings";
import { sources, type Source } from "@/db/schema/sources";
import type { Actor } from "@/lib/kernel/access";
import type { Transaction } from "@/lib/kernel/context";
import { found, Refusal } from "@/lib/kernel/refusal";
import { checkSecretFor } from "@/lib/providers/configurable/verify";
import { findSource } from "@/lib/registers/sources/find";
import { forgetVerifier, verifierOf } from "@/lib/registers/sources/verifier";
import { assessImpact, replacesIdPaths } from "./impact";
import { rebook } from "./rebook";
import { configurationOf } from "./versions";

export interface MappingChange {
  slug: string;
  mapping: Mapping;
  reason: string;
  basedOn?: number;
  rebook?: boolean;
}

/**
 * Holds a source's unfinished notifications. No worker can claim them until the commit, and one that has read the old
 * mapping finds its lease gone.
 */
async function holdUnfinished(tx: Transaction, source: Source): Promise<void> {
  const { sourceId, state } = notifications;
  await tx.db
    .update(notifications)
    .set({ leaseId: null, leaseUntil: null })
    .where(and(eq(sourceId, source.id), isAnyOf(state, ["queued", "retrying", "waiting"])));
}

/** Where ids change, nothing may be booked between the check and the commit: the strong lock holds back intake. */
async function lockSource(tx: Transaction, { slug, mapping }: MappingChange): Promise<Source> {
  const { id } = await findSource(tx, slug);
  const locked = () => tx.db.select().from(sources).where(eq(sources.id, id));
  const source = found((await locked().for("no key update"))[0], "source");
  if (replacesIdPaths(configurationOf(source).mapping, mapping)) {
    await locked().for("update");
    await holdUnfinished(tx, source);
  }
  return source;
}

export async function saveMapping(tx: Transaction, actor: Actor, change: MappingChange) {
  const { mapping, reason, basedOn } = change;
  const source = await lockSource(tx, change);
  const current = configurationOf(source).version;
  if (basedOn !== undefined && basedOn !== current)
    throw new Refusal(409, `Someone saved version ${current} while you were changing version ${basedOn}.`);
  const unfit = checkSecretFor(mapping.verify, verifierOf(tx, source).secret);
  if (unfit) throw new Refusal(422, `mapping.verify: ${unfit} Change the source's secret first.`);

  const impact = await assessImpact(tx, source, mapping);
  const { refusal, otherIds } = impact.view;
  if (refusal) throw new Refusal(409, refusal);
  if (otherIds > 0 && !change.rebook)
    throw new Refusal(
      409,
      `rebook: is required, because ${otherIds} of the booked notifications would get other ids and could be booked twice`,
    );

  const version = current + 1;
  await tx.db.update(sources).set({ settings: { version, mapping } }).where(eq(sources.id, source.id));
  await tx.db
    .insert(mappingVersions)
    .values({ sourceId: source.id, version, mapping, savedAt: tx.now(), userId: actor.userId, reason });
  forgetVerifier(tx, source.slug);
  const rebooked = change.rebook ? await rebook(tx, actor, impact, `Mapping version ${version}: ${reason}`) : 0;
  return { version, rebooked };
}
