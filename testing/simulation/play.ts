// Plays histories side by side in one installation, tick by tick, and checks each at the end.
import { ACTIONS } from "./actions/all";
import { checkInvoices, checkWallets } from "./checks/allocations";
import { checkApp } from "./checks/app";
import { checkBank } from "./checks/bank";
import { readBooks, type Finding } from "./checks/books";
import { checkCases } from "./checks/cases";
import { checkPayouts } from "./checks/payouts";
import { checkShown } from "./checks/shown";
import { changesTo, checkSigned } from "./checks/signed";
import { checkSource } from "./checks/source";
import { BadReply, connect, type Client } from "./client";
import type { History, Step } from "./history";
import { install, serveOnLoopback, type Installation } from "./installation";
import { bringLastEvidence } from "./last-evidence";
import { TICKS, timeOf } from "./model/calendar";
import { bookedAfter, clearDesk, closeMonth, type Closing } from "./month";
import { APP_PATH, outside } from "./outside";
import { SECRET } from "./providers/provider";
import { World } from "./world";

const CHECKS = [checkSource, checkPayouts, checkBank, checkInvoices, checkWallets, checkCases, checkApp, checkSigned];
const AT_ONCE = 4;
const SEND_EVERY_TICKS = 7;
/** Enough for the app to take every message, though it refuses several of one record in turn. */
const TICKS_TO_SETTLE = 8;

export interface Played {
  history: History;
  world: World;
  findings: Finding[];
}

interface Manner {
  /** The worker runs beside the steps, and not after them. */
  racing?: boolean;
  /** These never run, which shows that the checks notice. */
  brokenDuties?: string[];
}

async function takeStep(world: World, step: Step): Promise<void> {
  const action = ACTIONS[step.action];
  if (!action) throw new Error(`There is no action ${step.action}.`);
  if (step.sawAt === world.tick && action.open) {
    world.trace.push(`tick ${world.tick}: opens the page for ${step.action}`);
    world.pages.set(step, await action.open(world, step as never));
  }
  if (step.tick !== world.tick) return;
  world.action = step.action;
  world.trace.push(`tick ${world.tick}: ${JSON.stringify({ ...step, tick: undefined })}`);
  if (await action.act(world, step as never)) world.done.push(step.action);
}

/** A history ends at its first bad reply. */
async function forEach(all: Played[], work: (played: Played) => Promise<unknown>): Promise<void> {
  const queue = all.values();
  async function takeTurns() {
    for (const played of queue)
      if (played.findings.length === 0)
        await work(played).catch((error: unknown) => {
          if (!(error instanceof BadReply)) throw error;
          played.findings.push({ kind: `a bad reply in ${played.world.action}`, detail: error.message });
        });
  }
  await Promise.all(Array.from({ length: AT_ONCE }, takeTurns));
}

async function verify(installation: Installation, admin: Client): Promise<Finding[]> {
  type Verification = { id: string; status: string; checks: { name: string; findings: object[] }[] };
  const { id } = await admin.call<Verification>("POST", "/verifications", {});
  await installation.work({ verify: true });
  const { status, checks } = await admin.call<Verification>("GET", `/verifications/${id}`);
  const findings = checks.flatMap(({ name, findings }) =>
    findings.map((finding) => ({ kind: `verify fails its check of ${name}`, detail: JSON.stringify(finding) })),
  );
  return status === "passed" || findings.length > 0 ? findings : [{ kind: "verify does not pass", detail: status }];
}

/** Gives a finding about the installation to the history whose record it names, or else to the first. */
function blame(all: Played[], finding: Finding): void {
  const names = finding.detail.match(/[\da-f]{8}-[\da-f-]{27}|\bsim\d+x/g) ?? [];
  const knows = ({ world }: Played) =>
    world.trace.some((line) => typeof line !== "string" && names.some((name) => line.text.includes(name)));
  (all.find(knows) ?? all[0])?.findings.push(finding);
}

async function playIn(installation: Installation, all: Played[], appUrl: string, { racing }: Manner): Promise<void> {
  const admin = connect(installation.server, installation.keys.admin);
  await admin.call("POST", "/endpoints", { url: appUrl, mode: "live" });
  await forEach(all, ({ world }) =>
    world.as.admin.call("POST", "/sources", {
      slug: world.slug,
      mode: "live",
      secret: SECRET,
      ...world.provider.source(world),
    }),
  );

  const closeAt = all[0]?.history.closeAt;
  let closing: Closing | undefined;
  for (let tick = 0; tick <= TICKS.last; tick++) {
    installation.setTime(timeOf(tick));
    for (const { world } of all) world.tick = tick;
    if (tick === closeAt) {
      for (const { world } of all) {
        world.trace.push(`tick ${tick}: the month is closed`);
        await clearDesk(world);
      }
      closing = await closeMonth(connect(installation.server, installation.keys.first));
    }
    if (tick === TICKS.lastStatement)
      await forEach(all, async ({ world, findings }) => {
        for await (const finding of checkShown(world, await readBooks(world))) findings.push(finding);
      });
    const steps = forEach(all, async ({ history, world }) => {
      await bringLastEvidence(world);
      for (const step of history.steps) await takeStep(world, step);
    });
    const isRace = racing && tick < TICKS.lastEvidence && tick + 1 !== closeAt;
    if (!isRace) await steps;
    await Promise.all([steps, installation.work({ send: tick % SEND_EVERY_TICKS === 0 })]);
  }
  for (let tick = 1; tick <= TICKS_TO_SETTLE; tick++) {
    installation.setTime(timeOf(TICKS.last + tick / 10));
    await installation.work({ send: true });
  }

  await forEach(all, async ({ world, findings }) => {
    const books = await readBooks(world);
    for (const check of CHECKS) for await (const finding of check(world, books)) findings.push(finding);
    if (closing) findings.push(...bookedAfter(closing, books));
    for (const { kind, status, cause } of books.exceptions)
      if (status === "open") world.trace.push(`open at the end: ${kind}, ${cause}`);
  });
  if (closing)
    for await (const change of changesTo(closing.reports, admin, "a closed month has changed")) blame(all, change);
  for (const finding of await verify(installation, admin)) blame(all, finding);
  for (const detail of installation.errors) blame(all, { kind: "an error was logged", detail });
}

/** The histories must agree on when the month is closed. */
export async function play(histories: History[], manner: Manner = {}): Promise<Played[]> {
  const worlds = new Map<string, World>();
  const others = await serveOnLoopback(outside(worlds));
  const installation = await install(timeOf(-1), manner.brokenDuties);
  const all = histories.map((history, index): Played => {
    const slug = `sim${index}x`;
    const world = new World(installation, slug, history.truth, others.url);
    worlds.set(slug, world);
    return { history, world, findings: [] };
  });
  try {
    await playIn(installation, all, others.url + APP_PATH, manner);
    return all;
  } finally {
    await installation.remove();
    others.close();
  }
}
