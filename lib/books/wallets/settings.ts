import { eq, inArray } from "drizzle-orm";
import { toMicros, type Micros } from "@/db/micros";
import { sources, type Source } from "@/db/schema/sources";
import type { Wallet } from "@/db/schema/wallets";
import type { Actor } from "@/lib/kernel/access";
import type { Context, Transaction } from "@/lib/kernel/context";
import { Refusal } from "@/lib/kernel/refusal";
import { providerOf } from "@/lib/providers/registry";
import type { WalletSettings } from "./inputs";
import { lockTopUps } from "./lock-top-ups";
import { moveEndOfGrace } from "./post-charges";
import { changeWallet } from "./save";
import { simulatedSource } from "./top-ups/simulated-source";
import { SIMULATIONS } from "./top-ups/simulations";
import { endPause, resume, withdraw } from "./top-ups/state";

/** Finds a source by its slug, or the simulated processor's. Each is read once, however many wallets name it. */
export function sourceFinder(tx: Transaction, actor: Pick<Actor, "userId">) {
  const known = new Map<string | undefined, Source>();
  return async (slug: string | undefined): Promise<Source> => {
    const source =
      known.get(slug) ??
      (slug === undefined
        ? await simulatedSource(tx, actor.userId)
        : (await tx.db.select().from(sources).where(eq(sources.slug, slug)))[0]);
    if (!source) throw new Refusal(422, `topUp.source: there is no source named ${slug}`);
    known.set(slug, source);
    return source;
  };
}

export async function refuseArchivedSources(tx: Transaction, switchedOn: Wallet[]): Promise<void> {
  const ids = [...new Set(switchedOn.flatMap(({ sourceId }) => sourceId ?? []))];
  const used = await tx.db.select().from(sources).where(inArray(sources.id, ids));
  const archived = used.find(({ archivedAt }) => archivedAt);
  if (archived) throw new Refusal(422, `topUp.source: ${archived.slug} is archived`);
}

type SourceFinder = ReturnType<typeof sourceFinder>;

/** Absent keeps the old amount; null clears it. */
const given = (text: string | null | undefined, old: Micros | null) =>
  text === undefined ? old : text === null ? null : toMicros(text);

async function chooseProcessor(wallet: Wallet, slug: string | undefined, findSource: SourceFinder): Promise<void> {
  if (slug === undefined) {
    if (wallet.sourceId !== null) return;
    if (wallet.mode === "live") throw new Refusal(422, "topUp.source: is required for a live wallet");
    const { id } = await findSource(undefined);
    Object.assign(wallet, {
      sourceId: id,
      simulated: true,
      customer: "simulated",
      paymentMethod: "succeeds",
    });
    return;
  }
  const source = await findSource(slug);
  if (source.id === wallet.sourceId) return;
  if (source.archivedAt) throw new Refusal(422, `topUp.source: ${slug} is archived`);
  if (source.mode !== wallet.mode)
    throw new Refusal(422, `topUp.source: ${slug} is a ${source.mode} source, and the wallet is ${wallet.mode}`);
  if (!providerOf(source).processor)
    throw new Refusal(422, `topUp.source: the provider of ${slug} cannot charge a saved payment method`);
  if (!source.sealedApiKey) throw new Refusal(422, `topUp.source: ${slug} has no API key`);
  // A customer and a payment method belong to one account.
  Object.assign(wallet, { sourceId: source.id, simulated: false, customer: null, paymentMethod: null });
}

function checkTopUps({ floor, target, customer, paymentMethod, simulated, currency }: Wallet): void {
  if (floor === null) throw new Refusal(422, `topUp.floor: is required for a wallet in ${currency}`);
  if (target === null) throw new Refusal(422, "topUp.target: is required");
  if (target <= floor) throw new Refusal(422, "topUp.target: must be more than the floor");
  if (customer === null) throw new Refusal(422, "topUp.customer: is required");
  if (paymentMethod === null) throw new Refusal(422, "topUp.paymentMethod: is required");
  if (simulated && !Object.hasOwn(SIMULATIONS, paymentMethod))
    throw new Refusal(
      422,
      `topUp.paymentMethod: without a source it must be one of ${Object.keys(SIMULATIONS).join(", ")}`,
    );
}

export async function applySettings(wallet: Wallet, settings: WalletSettings, findSource: SourceFinder): Promise<void> {
  const { topUp } = settings;
  wallet.floor = given(topUp?.floor ?? settings.floor, wallet.floor);
  wallet.spendingLimit = given(settings.spendingLimit, wallet.spendingLimit);
  wallet.graceDays = settings.graceDays ?? wallet.graceDays;
  if (topUp) {
    wallet.topUpsOn = topUp.enabled ?? (wallet.topUpsOn || wallet.sourceId === null);
    await chooseProcessor(wallet, topUp.source, findSource);
    wallet.customer = topUp.customer ?? wallet.customer;
    wallet.paymentMethod = topUp.paymentMethod ?? wallet.paymentMethod;
    wallet.target = given(topUp.target, wallet.target);
    wallet.dailyCap = given(topUp.dailyCap, wallet.dailyCap);
    wallet.monthlyCap = given(topUp.monthlyCap, wallet.monthlyCap);
  }
  if (wallet.sourceId !== null) checkTopUps(wallet);
}

export const changeSettings = (ctx: Context, actor: Actor, id: string, settings: WalletSettings): Promise<void> =>
  changeWallet(ctx, id, async (locked, tx) => {
    const { wallet, asLocked } = locked;
    await applySettings(wallet, settings, sourceFinder(tx, actor));
    const changed = (...names: (keyof Wallet)[]) => names.some((name) => wallet[name] !== asLocked[name]);

    if (changed("topUpsOn") && wallet.topUpsOn) await refuseArchivedSources(tx, [wallet]);
    if (changed("graceDays")) moveEndOfGrace(locked);
    const newMethod = changed("sourceId", "customer", "paymentMethod");
    if (newMethod && wallet.pausedBecause !== "disputed") resume(locked, "The wallet has a new payment method.");
    if (wallet.pausedBecause === "capped" && changed("dailyCap", "monthlyCap", "target")) endPause(locked);
    if (changed("topUpsOn")) locked.recheck = true;
    if (newMethod || changed("topUpsOn", "floor", "target")) {
      const open = await lockTopUps(tx, [wallet.openTopUpKey]);
      withdraw(locked, open.get(wallet.openTopUpKey), "the wallet's settings changed.");
    }
  });
