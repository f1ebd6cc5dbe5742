// The company's first day.
import { transaction, type Context } from "@/lib/kernel/context";
import { createKey } from "@/lib/oversight/auth/keys";
import { setPassword } from "@/lib/oversight/auth/passwords";
import { addUser } from "@/lib/oversight/people/add";
import { newSecret } from "@/lib/oversight/samples/samplers";
import { providerOf } from "@/lib/providers/registry";
import type { Keys, Stage } from "./stage";

export const PEOPLE = { admin: "Admin", finance: "Finance", support: "Support" };
export type Person = keyof typeof PEOPLE;

export const emailOf = (role: Person): string => `${role}@example.com`;

export const addPeople = (ctx: Context, password: string): Promise<Keys> =>
  transaction(ctx, async (tx) => {
    async function add(role: Person) {
      const { id: userId } = await addUser(tx, { email: emailOf(role), name: PEOPLE[role], role });
      await setPassword(tx, userId, password);
      const actor = { userId, role };
      return { actor, key: (await createKey(tx, actor, { name: "Demo history", role })).key };
    }
    const [admin, finance, support] = [await add("admin"), await add("finance"), await add("support")];
    const app = await createKey(tx, admin.actor, { name: "Shop", role: "app" });
    return { admin: admin.key, finance: finance.key, support: support.key, app: app.key };
  });

export async function connect({ world, admin, finance, support }: Stage): Promise<void> {
  await admin.company.update({ name: "Sample Shop", timeZone: "UTC" });
  const owners = { supportOwnerId: (await support.people.me({})).id, financeOwnerId: (await finance.people.me({})).id };
  const { sources, apis, systemsUrl } = world;
  const paddle = { provider: "configurable", settings: { preset: "paddle" } };
  for (const source of [
    { ...sources.paymentic, provider: "paymentic", name: "Paymentic", api: apis.paymentic },
    { ...sources.stripe, provider: "stripe", name: "Stripe", api: apis.stripe },
    { ...sources.adyen, provider: "adyen", name: "Adyen" },
    { ...sources.paddle, ...paddle, name: "Paddle" },
  ])
    await admin.sources.create({ ...source, ...owners, mode: "live" });
  for (const { slug, secret, account, server } of world.guests) {
    const api = { ...account.credentials, baseUrl: server.url };
    const name = providerOf({ provider: slug }).title;
    const { settings } = account;
    await admin.sources.create({ slug, provider: slug, name, secret, api, settings, ...owners, mode: "live" });
  }
  const sandbox = { slug: "stripe-sandbox", name: "Stripe sandbox", secret: newSecret("stripe") };
  await admin.sources.create({ ...sandbox, ...owners, provider: "stripe", mode: "test" });

  await admin.channels.save({ kind: "slack", url: `${systemsUrl}/slack` });
  const endpoint = { mode: "live", ownerId: owners.supportOwnerId } as const;
  await admin.endpoints.create({
    ...endpoint,
    name: "Shop",
    url: `${systemsUrl}/shop`,
    types: ["payment.paid", "payment.failed", "top_up.settled", "invoice.paid"],
  });
  await admin.endpoints.create({
    ...endpoint,
    name: "Accounting",
    url: `${systemsUrl}/accounting`,
    types: ["payment.refunded", "payment.disputed"],
  });
  await admin.endpoints.create({
    ...endpoint,
    name: "Help desk",
    url: `${systemsUrl}/help-desk`,
    types: ["exception.opened", "exception.closed"],
  });
  await admin.endpoints.create({
    ...endpoint,
    name: "Old Stripe handler",
    url: `${systemsUrl}/stripe-webhook`,
    format: "provider",
    source: "stripe",
    types: ["payment_intent.succeeded", "charge.dispute.*"],
    headers: { "x-shop-gate": newSecret("adyen") },
  });
}
