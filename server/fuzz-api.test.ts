import { expect, test } from "vitest";
import { DAY_MS } from "@/lib/kernel/durations";
import { forged } from "@/lib/oversight/samples/mishaps";
import { paymenticPaid } from "@/lib/providers/paymentic/samples";
import { verify } from "@/lib/oversight/verification/run";
import { startApp } from "@/testing/app";
import { fuzzRandom } from "@/testing/fuzz";
import { inputFor } from "@/testing/fuzz-api";
import { serve } from "@/testing/loopback";
import { addWallet } from "@/testing/wallets";

const RUNS_AN_OPERATION = 10;

/** A little of everything, so that an id in a request can name a real record. */
async function furnish(app, url) {
  await app.api("POST", "/endpoints", { url, mode: "live" });
  await app.addSource("configurable", { settings: { preset: "paddle" } });
  const source = await app.addSource("paymentic");
  await app.api("POST", "/invoices", { reference: "order-1", amount: "20.00", currency: "PLN", mode: "live" });
  const payments = ["10.00", "11.00", "ten", "eleven"].map((amount) =>
    paymenticPaid(amount, { externalReferenceId: "order-1" }),
  );
  await app.deliver(source, ...payments);
  await app.send(source, forged(paymenticPaid()));
  await (await addWallet(app, "500.00")).post("holds", "5.00");
  await app.api("POST", "/replays", { filter: {}, reason: "test" });
  const statement = new FormData();
  const [from, to] = ["2026-01-01", "2026-02-01"];
  for (const [name, value] of Object.entries({ source: source.slug, from, to })) statement.set(name, value);
  statement.set("file", new File(["id,amount,currency,status,date\nA,1.00,PLN,paid,2026-01-15"], "a.csv"));
  await app.api("POST", "/reconciliations", statement);
  await app.work();
}

/** The ids in each list, apart from those that the test itself needs in order to go on. */
async function readIds(app, lists, own) {
  const ids = {};
  for (const list of lists) {
    const rows = (await app.call("GET", `/${list}`)).json?.data ?? [];
    ids[list] = rows.map(({ id, slug }) => slug ?? id).filter((id) => id && !own.includes(id));
  }
  ids.holds = (await app.sql`select id from holds`).map(({ id }) => id);
  return ids;
}

function toForm(fields) {
  const form = new FormData();
  for (const [name, value] of Object.entries(Object(fields)))
    form.set(name, value instanceof File ? value : String(value));
  return form;
}

test("no input to any operation gets a 5xx, fails the worker or spoils the books", async () => {
  const random = fuzzRandom("api");
  const app = await startApp();
  const url = await serve((_, response) => response.writeHead(202).end());
  const own = [app.adminId, ...(await app.list("/keys")).map(({ id }) => id)];
  await furnish(app, url);
  await app.addPerson("support");
  // Whatever names a place to call leads to this test's own server, or is left out.
  const pinned = { fetchRates: false, url, api: undefined, host: undefined, issuer: url, tenant: undefined };

  const { paths } = await app.api("GET", "/openapi.json");
  const operations = Object.entries(paths)
    .filter(([path]) => path.startsWith("/api/v1/") && path !== "/api/v1/monitor")
    .flatMap(([path, methods]) =>
      Object.entries(methods).map(([method, rest]) => ({ ...rest, method, path: path.slice(7) })),
    )
    .sort((a, b) => Number(a.method === "delete") - Number(b.method === "delete"));
  const lists = operations.flatMap(({ method, path }) => (method === "get" && /^\/([\w-]+)$/.exec(path)?.[1]) || []);
  const ids = await readIds(app, lists, own);
  const failures = new Map();
  let successes = 0;

  for (const { method, path, parameters = [], requestBody } of operations) {
    const list = path.split("/")[1];
    Object.assign(ids, await readIds(app, lists.includes(list) ? [list] : [], own));
    function known(name) {
      if (/^(slug|sources?)$/.test(name)) return ids.sources;
      if (/^(id|ids)$/.test(name)) return ids[list]?.length ? ids[list] : ids.notifications;
      return /owner|user|to$/i.test(name) ? ids.people : (ids[`${name.replace(/Ids?$/, "")}s`] ?? []);
    }
    const make = (schema, name) => inputFor(schema, name, { random, known, pinned });
    const [[type, content] = []] = Object.entries(requestBody?.content ?? {}).slice(-1);

    for (let run = 0; run < RUNS_AN_OPERATION; run++) {
      const given = (place) =>
        parameters
          .filter((each) => each.in === place && (each.required || random.chance(0.3)))
          .map(({ name, schema }) => [name, String(make(schema, name)).toWellFormed()]);
      const filled = given("path").reduce(
        (all, [name, text]) => all.replace(`{${name}}`, encodeURIComponent(text)),
        path,
      );
      const target = `${filled}?${new URLSearchParams(given("query"))}`;
      const body = content && make(content.schema, "body");
      const sent = type?.startsWith("multipart") && path !== "/reconciliations" ? toForm(body) : body;
      const { status } = await app.call(method.toUpperCase(), target, sent, { "idempotency-key": random.hex(2) });
      if (status >= 500) failures.set(`${method} ${path}`, `${status} ${target} ${JSON.stringify(body)}`.slice(0, 600));
      if (status < 300) successes++;
    }
  }
  expect(Object.fromEntries(failures)).toEqual({});
  expect(successes).toBeGreaterThan((operations.length * RUNS_AN_OPERATION) / 4);

  for (const days of [0, 1, 40]) {
    app.clock.advance(days * DAY_MS);
    await app.work();
  }
  expect((await verify(app.ctx)).results.flatMap(({ findings }) => findings)).toEqual([]);
}, 300_000);
