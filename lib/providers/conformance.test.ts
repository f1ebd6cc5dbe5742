import { describe, expect, test } from "vitest";
import { disorder, forged } from "@/lib/oversight/samples/mishaps";
import { startApp } from "@/testing/app";
import { connectSource } from "@/testing/fake-account";
import { after, bareSource, SUBJECTS } from "@/testing/providers";
import { PRESET_NAMES } from "./configurable/presets";
import { PROVIDERS } from "./registry";

test("every provider and preset is a subject", () => {
  const builtIn = Object.keys(PROVIDERS).filter((name) => name !== "configurable");
  expect(Object.keys(SUBJECTS).sort()).toEqual([...builtIn, ...PRESET_NAMES].sort());
});

describe.each(Object.entries(SUBJECTS))("%s", (name, subject) => {
  const source = bareSource(subject.provider, subject.settings);
  const [first] = subject.paid("P1");

  test("believes its own secret and no other", () => {
    expect(source.provider.checkSecret(source.secret, source.settings)).toBeUndefined();
    expect(source.provider.checkSecret("", source.settings)).toEqual(expect.any(String));
    expect(source.verify(source.arrive(first))).toBeUndefined();
    const cause = source.verify(source.arrive(forged(first)));
    expect(cause).toEqual(expect.any(String));
    expect(cause).not.toContain(source.secret);
    expect(source.verify({ ...source.arrive(first), headers: {}, body: Buffer.from("{}") })).toEqual(
      expect.any(String),
    );
  });

  // A shared token vouches for the sender alone.
  if (subject.signsContent !== false)
    test("refuses a changed amount", () => {
      const arrival = source.arrive(first);
      const body = Buffer.from(
        arrival.body.toString().replace(/(:\s*"?)12(\.?5)/, (_all, before, rest) => `${before}92${rest}`),
      );
      expect(body).not.toEqual(arrival.body);
      expect(source.verify({ ...arrival, body })).toEqual(expect.any(String));
    });

  test("keeps no credential with a receipt", () => {
    const secretHeaders = source.provider.secretHeaders(source.settings);
    const kept = Object.entries(source.arrive(first).headers).filter(([name]) => !secretHeaders.includes(name));
    expect(JSON.stringify(kept)).not.toContain(source.secret);
  });

  test("knows a retry for the same notification, and another for another", () => {
    const [identity] = source.identify(source.arrive(first));
    const [retry] = source.identify(source.arrive(first, after(3600)));
    const [other] = source.identify(source.arrive(subject.paid("P2")[0]));
    expect(identity.externalId).toEqual(expect.any(String));
    expect(identity.type).toEqual(expect.any(String));
    expect([retry.externalId, retry.content]).toEqual([identity.externalId, identity.content]);
    expect(other.externalId).not.toBe(identity.externalId);
  });

  const { sender } = source.provider;
  const later = after(7200);
  const signed = (request, secret) => ({ ...sender.sign(request, secret, later, source.settings), receivedAt: later });

  test("signs a stored request afresh, and leaves its bytes alone", () => {
    const { headers, body } = source.arrive(first);
    const secretHeaders = source.provider.secretHeaders(source.settings);
    const kept = Object.entries(headers).filter(([name]) => !secretHeaders.includes(name));
    const stored = { headers: Object.fromEntries(kept), body };
    const again = signed(stored, source.secret);
    expect(again.body).toEqual(body);
    expect(source.verify({ ...again, answer: source.arrive(first).answer })).toBeUndefined();
    if (sender.cannotSign?.(source.settings)) return expect(again.headers).toEqual(stored.headers);

    const own = bareSource(subject.provider, subject.settings).secret;
    const forOwn = signed(stored, own);
    expect(source.verify(forOwn, own)).toBeUndefined();
    expect(source.verify(forOwn)).toEqual(expect.any(String));
    expect(source.identify(forOwn)[0].externalId).toBe(source.identify(again)[0].externalId);
  });

  test("takes its own acknowledgement from a handler", () => {
    const { status, headers, body } = source.provider.acknowledge(source.settings);
    expect(sender.unmetRule({ status, contentType: headers["content-type"], body }, source.settings)).toBeUndefined();
  });

  if (sender.compose)
    test("composes a missed payment that it would believe, under a steady id", () => {
      const missed = {
        seed: "0123456789abcdef0123456789abcdef",
        mode: "live",
        pointId: "1234",
        payment: { externalId: "P1", reference: "order-1", currency: "EUR" },
        change: { kind: "status", status: "paid", amount: "12.5", currency: "EUR", at: later.getTime() },
        official: { type: "record.statement_row", record: { rows: [] } },
        ...subject.missed,
      };
      const compose = () => sender.compose(missed, source.settings).map((one) => signed(one, source.secret));
      const idsOf = (requests) => requests.map((one) => source.identify(one)[0].externalId);
      const composed = compose();
      expect(composed.length).toBeGreaterThan(0);
      for (const one of composed) expect(source.verify(one)).toBeUndefined();
      if (sender.everyCallIsNews) return;
      expect(idsOf(compose())).toEqual(idsOf(composed));
      const told = composed.map((one) => () => one);
      // Where the money counts only after a call, the notification alone books none.
      const asks = told.some((one) => source.translate(one).ask);
      expect(source.books(...told)).toMatchObject(
        asks ? { amount: 12_500_000n } : { status: "paid", received: "12.5" },
      );
    });

  test("books once in any order, with repeats, beside invalid data", async () => {
    const app = await startApp();
    const { settings } = subject;
    const { source: added, account, address } = await connectSource(app, subject.provider, { settings, account: name });
    const ids = ["P0", "P1", "P2", "P3"];
    account?.objects.push(...ids.flatMap((id) => subject.records?.(id) ?? []));
    const reply = await app.send(added, address(subject.paid("P0")[0]));
    const acknowledgement = source.provider.acknowledge(source.settings);
    expect([reply.status, reply.text]).toEqual([acknowledgement.status, acknowledgement.body]);
    expect(reply.ok).toBe(true);

    const told = ids.flatMap((id) => [...subject.paid(id), ...(subject.refunded?.(id) ?? [])]);
    const invalid = subject.signed ? [subject.signed('{"id":')] : [];
    for (const notification of disorder([...told, ...invalid], 7, 0.5)) await app.deliver(added, address(notification));

    const books = subject.books !== false;
    const totals = {
      currency: "EUR",
      received: "50.00",
      refunded: subject.refunded ? "10.00" : "0.00",
      disputed: "0.00",
    };
    expect(await app.list(`/sources/${added.slug}/balances`)).toMatchObject(books ? [totals] : []);
    expect(await app.list("/payments")).toHaveLength(books ? 4 : 0);
    expect(await app.list("/notifications", { state: "exception" })).toHaveLength(books ? invalid.length : 0);
    expect(await app.list("/notifications", { state: "waiting" })).toEqual([]);
  });
});
