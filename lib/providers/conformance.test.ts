import { describe, expect, test } from "vitest";
import { disorder, forged } from "@/lib/oversight/samples/mishaps";
import { startApp } from "@/testing/app";
import { after, bareSource, SUBJECTS } from "@/testing/providers";
import { PRESET_NAMES } from "./configurable/presets";
import { PROVIDERS } from "./registry";

test("every provider and preset is a subject", () => {
  const builtIn = Object.keys(PROVIDERS).filter((name) => name !== "configurable");
  expect(Object.keys(SUBJECTS).sort()).toEqual([...builtIn, ...PRESET_NAMES].sort());
});

describe.each(Object.entries(SUBJECTS))("%s", (_name, subject) => {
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
    const [retry] = source.identify({ ...first(source.secret, after(3600)), receivedAt: after(3600) });
    const [other] = source.identify(source.arrive(subject.paid("P2")[0]));
    expect(identity.externalId).toEqual(expect.any(String));
    expect(identity.type).toEqual(expect.any(String));
    expect([retry.externalId, retry.content]).toEqual([identity.externalId, identity.content]);
    expect(other.externalId).not.toBe(identity.externalId);
  });

  test("books once in any order, with repeats, beside invalid data", async () => {
    const app = await startApp();
    const added = await app.addSource(subject.provider, { settings: subject.settings });
    const reply = await app.send(added, subject.paid("P0")[0]);
    const acknowledgement = source.provider.acknowledge(source.settings);
    expect([reply.status, reply.text]).toEqual([acknowledgement.status, acknowledgement.body]);
    expect(reply.ok).toBe(true);

    const told = ["P0", "P1", "P2", "P3"].flatMap((id) => [...subject.paid(id), ...(subject.refunded?.(id) ?? [])]);
    const invalid = subject.signed ? [subject.signed('{"id":')] : [];
    for (const notification of disorder([...told, ...invalid], 7, 0.5)) await app.deliver(added, notification);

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
