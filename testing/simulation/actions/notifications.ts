// Notifications come on time, late, again, spoilt, untrue or never.
import { BadReply } from "../client";
import { TICKS } from "../model/calendar";
import { TRAITS } from "../model/traits";
import { eventsOf, TROUBLED, type Event } from "../model/truth";
import { payoutEvent } from "../providers/stripe";
import type { World } from "../world";
import { action } from "./action";

const amountOf = ({ part, payment }: Event) => (part ?? payment).amount;
const eventNamed = (world: World, name: string) => world.events.find((event) => event.name === name);
const spoiltId = (event: Event) => `${event.name}-spoilt`;

const post = (world: World, event: Event, id: string, amount: number | string) =>
  send(world, world.provider.notify(world, event, id, amount));

async function send(world: World, { headers, body }: ReturnType<World["provider"]["notify"]>) {
  const path = `/api/hooks/${world.slug}`;
  const reply = await world.installation.server.request({ method: "POST", path, headers, body });
  const text = await reply.body.text();
  world.trace.push(`notified ${body}`);
  if (reply.statusCode !== 200) throw new BadReply(`Intake answered ${reply.statusCode}: ${text}`);
  return true;
}

export function deliver(world: World, event: Event) {
  world.accounts.delivered.add(event.name);
  return post(world, event, event.name, amountOf(event));
}

/** The body that a spoilt notification should have had. */
export function mendedBody(world: World, id: string): string | undefined {
  const event = world.events.find((each) => id.includes(spoiltId(each)));
  return event && world.provider.notify(world, event, spoiltId(event), amountOf(event)).body;
}

const onEvent = (act: (world: World, event: Event) => Promise<unknown>) => {
  return async (world: World, args: { event: string }) => {
    const event = eventNamed(world, args.event);
    return event && act(world, event);
  };
};

export const notificationActions = {
  // A plain statement does not list disputes, so nothing could bring a lost one to light.
  lose: action(
    (dice, truth) => {
      const unlucky = truth.payments.filter(({ name }) => dice.chance(name === TROUBLED ? 0.5 : 0.15));
      const canBeFound = ({ part }: Event) => part?.kind !== "dispute" || truth.layouts[0] !== "plain";
      return eventsOf(truth)
        .filter(canBeFound)
        .filter(({ payment }) => dice.chance(unlucky.includes(payment) ? 0.8 : 0.05))
        .map(({ name }) => ({ tick: 0, event: name }));
    },
    onEvent(async (world, { name }) => world.accounts.lost.add(name)),
  ),

  /** The notification states another amount, under the true one's id. */
  misstate: action(
    (dice, truth) =>
      eventsOf(truth)
        .filter(({ type, payment }) => type === "ended" && dice.chance(payment.name === TROUBLED ? 0.2 : 0.05))
        .map(({ name, tick }) => ({ tick: tick + dice.between(0, 1), event: name })),
    onEvent((world, event) => {
      world.accounts.misreported.add(event.payment.name);
      return post(world, event, event.name, amountOf(event) + 1500);
    }),
  ),

  /** Whatever is neither delivered by a step nor lost comes at the end. */
  deliver: action(
    (dice, truth) =>
      eventsOf(truth).flatMap(({ name, tick }) => {
        const late = () => ({ tick: dice.between(tick, TICKS.lastEvidence), event: name });
        if (dice.chance(0.3)) return dice.several(0, 1, late);
        return [{ tick, event: name }, ...(dice.chance(0.1) ? [late()] : [])];
      }),
    onEvent(async (world, event) => !world.accounts.lost.has(event.name) && deliver(world, event)),
  ),

  /** Each event of a payout may come late, twice or never, and so before or after the records that list it. */
  announcePayout: action(
    (dice, { provider, movements }) =>
      movements
        .filter(({ kind }) => kind === "payout" && provider === "stripe")
        .flatMap(({ name, tick, undoneAt }) => [
          { name, since: tick, status: "paid" as const },
          ...(undoneAt ? [{ name, since: undoneAt, status: "failed" as const }] : []),
        ])
        .flatMap(({ since, ...event }) =>
          dice.several(0, 2, () => ({ ...event, tick: dice.between(since, TICKS.lastEvidence) })),
        ),
    async (world, { name, status }) => {
      const payout = world.truth.movements.find((movement) => movement.name === name);
      return payout && send(world, payoutEvent(world, payout, status));
    },
  ),

  spoil: action(
    (dice, truth) =>
      eventsOf(truth)
        .filter(({ type }) => type !== "begun" && !TRAITS[truth.provider].notifiesOnce && dice.chance(0.12))
        .map(({ name, tick }) => ({ tick, event: name })),
    onEvent((world, event) => {
      if (TRAITS[world.truth.provider].hasNoIds) world.accounts.misreported.add(event.payment.name);
      return post(world, event, spoiltId(event), "ten");
    }),
  ),
};
