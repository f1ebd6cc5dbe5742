// Databases as hosts really hand them out.
import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import path from "node:path";
import { Readable } from "node:stream";
import { TLSSocket } from "node:tls";
import postgres from "postgres";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { connect as openDatabase } from "@/db/client";
import { migrate } from "@/db/migrate";
import { stage } from "@/lib/finance/reconciliation/compare/staging";
import { closeContext, openContext } from "@/lib/kernel/context";
import { HOUR_MS } from "@/lib/kernel/durations";
import { loadSettings } from "@/lib/kernel/settings";
import { paymenticTransaction } from "@/lib/providers/paymentic/samples";
import { randomHex } from "@/lib/providers/sampling/notification";
import { stripePayment } from "@/lib/providers/stripe/sample-objects";
import { stripeEventBody, stripeSigned } from "@/lib/providers/stripe/samples";
import { startApp } from "@/testing/app";
import { createMigratedDatabase, MIGRATIONS_FOLDER } from "@/testing/database";
import { addStripeHandler } from "@/testing/handlers";
import { serve } from "@/testing/loopback";
import { stripeApi } from "@/tools/fake-providers/stripe-api";
import { createScratchDatabase } from "@/tools/scratch/cluster";
import { backUp } from "./backups/back-up";
import { loadBackup } from "./backups/load";
import { markRestored } from "./backups/restore";
import { closeToVisitors } from "./exposure";
import { clientProgram, newestClientProgram } from "./postgres/binaries";
import { prepareInstallation } from "./startup";

const SERVER = process.env.QUITTANCE_TEST_DATABASE_URL;
const env = { QUITTANCE_SECRET_KEY: randomHex(64) };
const folder = mkdtempSync(path.join(tmpdir(), "quittance-hosts-"));
afterAll(() => rmSync(folder, { recursive: true }));

async function run(url, statements) {
  const sql = postgres(url, { max: 1, onnotice() {} });
  return sql.unsafe(statements).finally(() => sql.end());
}

/** An empty database, as `statements` leave it. */
async function hostWith(statements = "select") {
  const database = await createScratchDatabase(SERVER);
  onTestFinished(() => database.remove());
  await run(database.databaseUrl, statements);
  return { databaseUrl: database.databaseUrl, remove: () => undefined };
}

async function startWithPayment(database) {
  await migrate(database.databaseUrl, MIGRATIONS_FOLDER);
  const app = await startApp({ database, env });
  const source = await app.addSource("paymentic", { name: "public.users and quittance.users" });
  await app.deliver(source, paymenticTransaction(randomHex(8), "PAID", "10.00"));
  return app;
}

async function dumpOf(ctx) {
  const file = path.join(folder, `${randomHex(8)}.dump`);
  await backUp(ctx, file);
  return file;
}

const restore = (file, { databaseUrl }) =>
  loadBackup(loadSettings({ ...env, DATABASE_URL: databaseUrl }), file, MIGRATIONS_FOLDER);

const withSearchPath = (database, schemas) => ({
  ...database,
  databaseUrl: `${database.databaseUrl}${database.databaseUrl.includes("?") ? "&" : "?"}options=-c%20search_path%3D${schemas}`,
});

const SUPABASE = `
  do $$ begin create role anon; exception when duplicate_object or unique_violation then null; end $$;
  alter default privileges in schema public grant all on tables to anon;
  alter default privileges in schema public grant all on sequences to anon;
  create schema auth;
  create table auth.users (id serial primary key);
  create type mood as enum ('fine');
  create table profiles (id serial primary key, owner integer references auth.users, mood mood);
  create index on profiles (owner);
  create function greet() returns text language sql as 'select 1::text';`;

const openToAnon = async ({ databaseUrl }) =>
  (await run(databaseUrl, "select relname from pg_class where relacl::text like '%anon=%' order by 1")).map(
    ({ relname }) => relname,
  );

test("beside a host's own schemas and tables it touches none, shows its own to no visitor, and restores", async () => {
  const [host, twin] = [await hostWith(SUPABASE), await hostWith(SUPABASE)];
  const app = await startWithPayment(host);
  await stage(app.ctx, randomUUID(), () => Readable.from([]));
  expect(await openToAnon(host)).toEqual(["profiles", "profiles_id_seq"]);
  expect(await app.sql`select from pg_trigger where tgrelid = 'profiles'::regclass and not tgisinternal`).toEqual([]);
  expect(await app.list("/exceptions")).toEqual([]);

  const whole = path.join(folder, "as-0.1.0-took-it.dump");
  const own = await dumpOf(app.ctx);
  execFileSync(clientProgram("pg_dump", 15), ["--format=custom", `--file=${whole}`, host.databaseUrl]);
  expect(execFileSync(newestClientProgram("pg_restore"), ["--list", own], { encoding: "utf8" })).not.toMatch(
    /profiles| auth /,
  );
  for (const [file, target] of [
    [own, twin],
    [whole, await hostWith(SUPABASE)],
  ]) {
    await restore(file, target);
    expect(await run(target.databaseUrl, "select from payments")).toHaveLength(1);
    expect(await openToAnon(target)).toEqual(["profiles", "profiles_id_seq"]);
  }
  await expect(restore(own, twin)).rejects.toThrow("not empty");

  await app.sql.unsafe("grant select on all tables in schema public to anon; grant select on users to public");
  await closeToVisitors(app.ctx);
  expect(await openToAnon(host)).toEqual(["profiles", "profiles_id_seq"]);
  expect(await app.list("/exceptions")).toMatchObject([
    { kind: "tables_exposed", cause: expect.stringMatching(/anon, public .* revoked/) },
  ]);
});

test("after a restore, a handler gets Stripe's events of the lost window under the ids that it has had", async () => {
  const app = await startApp({ env, now: "2026-12-01T06:00:00Z" });
  const listed = [];
  const api = { baseUrl: await serve(stripeApi(listed).listener), key: "sk_live_sample" };
  const source = await app.addSource("stripe", { api });
  const handler = await addStripeHandler(app, source, { types: ["payment_intent.*"], headers: { "x-gate": "open" } });
  const [file, twin] = [await dumpOf(app.ctx), await hostWith()];
  listed.push(stripeEventBody("payment_intent.succeeded", stripePayment(700).intent(), { at: app.clock.now() }));
  await app.deliver(source, stripeSigned(listed[0]));
  await app.work();

  await restore(file, twin);
  app.clock.advance(2 * HOUR_MS);
  const restored = await startApp({ database: twin, env, now: app.clock.now().toISOString() });
  for (let round = 0; round < 2; round++) await restored.work();
  expect([await restored.list("/payments"), handler.requests.length]).toMatchObject([[{ received: "7.00" }], 1]);
  await restored.api("PATCH", "/outbox", { paused: false, reason: "Caught up" });
  await restored.work();
  expect(handler.shop.events.map(({ id }) => id)).toEqual([listed[0].id, listed[0].id]);
  expect(handler.requests[1].headers).toMatchObject({ "x-gate": "open", "quittance-origin": "fetched" });
});

/** Without comments, and without brackets, of which a restore drops the needless ones. */
const shapeOf = ({ databaseUrl }, schema) =>
  execFileSync(
    clientProgram("pg_dump", 15),
    ["--schema-only", "--no-owner", "--no-privileges", `--table=${schema}.*`, databaseUrl],
    { encoding: "utf8" },
  ).replaceAll(/^(--|\\).*\n|[()]/gm, "");

test("it lives in a schema named after the user, and a backup moves whole between schemas", async () => {
  const host = await hostWith("create schema authorization current_user");
  const app = await startWithPayment(host);
  expect(await app.sql`select from pg_tables where schemaname = 'public'`).toEqual([]);
  expect(await app.list("/payments")).toMatchObject([{ received: "10.00" }]);

  const named = withSearchPath(await hostWith("create schema quittance"), "quittance");
  await restore(await dumpOf(app.ctx), named);
  const moved = await startWithPayment(named);
  const plain = await hostWith();
  await restore(await dumpOf(moved.ctx), plain);

  const fresh = await createMigratedDatabase();
  onTestFinished(() => fresh.remove());
  expect(shapeOf(plain, "public")).toBe(shapeOf(fresh, "public"));
  const functions = "select proname, prosrc from pg_proc where pronamespace = 'public'::regnamespace order by 1, 2";
  expect(await run(plain.databaseUrl, functions)).toEqual(await run(fresh.databaseUrl, functions));
  const names = await run(plain.databaseUrl, "select name from sources, payments where sources.id = source_id");
  expect(names.map(({ name }) => name)).toEqual(Array(2).fill("public.users and quittance.users"));
});

test("tables that are in public stay in use when the user gets a schema, unless one of its tables hides them", async () => {
  const app = await startApp();
  const { databaseUrl } = app.ctx.settings;
  const unknown =
    "select relname from pg_class where relnamespace = 'public'::regnamespace and relkind <> 'i' except select name from own_relations";
  expect(await app.sql.unsafe(unknown)).toEqual([]);
  await app.sql.unsafe("create schema authorization current_user");
  await migrate(databaseUrl, MIGRATIONS_FOLDER);
  expect(await app.sql`select from pg_tables where schemaname = current_user`).toEqual([]);
  await app.sql.unsafe("create table invoices ()");
  await expect(migrate(databaseUrl, MIGRATIONS_FOLDER)).rejects.toThrow('"invoices" hides');
});

test("a backup from before the first admin restores, through a client that is newer than the server", async () => {
  const [database, target] = [await createMigratedDatabase(), await hostWith()];
  onTestFinished(() => database.remove());
  const contexts = [database, target].map(({ databaseUrl }) =>
    openContext(loadSettings({ ...env, DATABASE_URL: databaseUrl })),
  );
  onTestFinished(() => Promise.all(contexts.map(closeContext)));
  const file = await dumpOf(contexts[0]);

  // PostgreSQL 17 added the first of these lines. The second stands for what a later version will add.
  const newer = `#!/bin/sh
[ "$1" = --version ] && exec echo "pg_restore (PostgreSQL) 99.0"
touch "${folder}/used"
"${newestClientProgram("pg_restore")}" "$@" | sed 's/^SET lock_timeout = 0;/&\\
SET transaction_timeout = 0;\\
SET later_timeout = 0;/'`;
  writeFileSync(path.join(folder, "pg_restore"), newer, { mode: 0o755 });
  vi.stubEnv("PATH", `${process.env.PATH}:${folder}`);
  const takenAt = await restore(file, target).finally(() => vi.unstubAllEnvs());
  rmSync(path.join(folder, "used"));

  expect(await prepareInstallation(contexts[1])).toHaveProperty("setupLink");
  expect((await markRestored(contexts[1], takenAt)).advice).toContain("before the first admin");
  expect(await run(target.databaseUrl, "select outbox_paused from company")).toEqual([{ outbox_paused: false }]);

  await run(database.databaseUrl, "insert into migrations values (1000, 'of a later release')");
  const other = await hostWith();
  await expect(restore(await dumpOf(contexts[0]), other)).rejects.toThrow(/Nothing was restored.*later or different/);
  expect(await run(other.databaseUrl, "select from pg_tables where schemaname = 'public'")).toEqual([]);
});

test("an address without sslmode reaches a server that demands TLS", async () => {
  const [key, cert] = ["key.pem", "cert.pem"].map((name) => path.join(folder, name));
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=db".split(" ");
  execFileSync("openssl", [...request, "-keyout", key, "-out", cert], { stdio: "ignore" });
  const { path: socket, host, port } = postgres(SERVER).options;
  const SSL_REQUEST = 80877103;
  const front = createServer((near) => {
    near
      .on("error", () => {})
      .once("data", (first) => {
        if (first.readInt32BE(4) !== SSL_REQUEST) return near.end("E\0\0\0\x22SFATAL\0C28000\0Mno encryption\0\0");
        near.write("S");
        const secured = new TLSSocket(near, { isServer: true, key: readFileSync(key), cert: readFileSync(cert) });
        const far = socket ? connect(socket) : connect(port[0], host[0]);
        secured
          .on("error", () => {})
          .pipe(far.on("error", () => {}))
          .pipe(secured);
      });
  });
  await once(front.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void front.close());
  const url = Object.assign(new URL(SERVER), { host: `127.0.0.1:${front.address().port}`, search: "" }).href;
  const ask = (address) => {
    const { client } = openDatabase(address, 1);
    return client`select 1 as one`.finally(() => client.end());
  };
  expect(await ask(url)).toEqual([{ one: 1 }]);
  await expect(ask(`${url}?sslmode=disable`)).rejects.toThrow("no encryption");
  await expect(ask(`${url}?sslmode=verify-full`)).rejects.toThrow(/certificate/);
});
