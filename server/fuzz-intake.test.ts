import { expect, test } from "vitest";
import { verify } from "@/lib/oversight/verification/run";
import { startApp } from "@/testing/app";
import { connectSource } from "@/testing/fake-account";
import { fuzzRandom, ODD_TEXTS, oddValue, spoilBytes, spoilField } from "@/testing/fuzz";
import { SUBJECTS } from "@/testing/providers";

const RUNS = 200;
const RUNS_A_PAYMENT = 6;
const HEADER_TEXTS = ODD_TEXTS.filter((text) => /^[ -\xff]*$/.test(text));

test.each(Object.entries(SUBJECTS))(
  "%s: any request is answered, and what is taken is finished or owned",
  async (name, subject) => {
    const random = fuzzRandom(name);
    const app = await startApp({ env: { QUITTANCE_LOG_LEVEL: "silent" } });
    const { settings } = subject;
    const { source, account, address } = await connectSource(app, subject.provider, { settings, account: name });
    await app.api("POST", "/endpoints", { url: `${app.url}/unused`, mode: "live", originals: true, paused: true });

    const requests = Array.from({ length: RUNS }, (_, run) => {
      const id = `P${Math.floor(run / RUNS_A_PAYMENT)}`;
      if (run % RUNS_A_PAYMENT === 0) account?.objects.push(...(subject.records?.(id) ?? []));
      const genuine = address(random.pick([...subject.paid(id), ...(subject.refunded?.(id) ?? [])]))(source.secret);
      const { headers, body } = genuine;
      const sign = subject.signed && ((bytes) => address(subject.signed(bytes, genuine)));
      const spoil = (fields) => ({ ...fields, [random.pick(Object.keys(fields))]: oddValue(random) });
      const signedOdd = () => subject.signedOdd?.(genuine, spoil) ?? sign(spoilField(body.toString(), random));
      return random.pick([
        () => genuine,
        signedOdd,
        signedOdd,
        signedOdd,
        () => sign?.(spoilBytes(body, random)) ?? { headers, body: spoilField(body.toString(), random) },
        () => ({ headers, body: spoilBytes(body, random) }),
        () => ({ headers: { ...headers, [random.pick(Object.keys(headers))]: random.pick(HEADER_TEXTS) }, body }),
      ])();
    });
    const statuses = [];
    while (requests.length > 0) {
      for (const { ok, status } of await Promise.all(requests.splice(0, 50).map((each) => app.send(source, each))))
        statuses.push(ok ? "taken" : status);
      await app.drainInbox();
    }
    expect(new Set(statuses)).toEqual(new Set(["taken", 401]));

    expect([...(await app.sql`select note from attempts where outcome in ('failed', 'crashed')`)]).toEqual([]);
    expect([...(await app.sql`select state from notifications where state in ('queued', 'retrying')`)]).toEqual([]);
    expect((await verify(app.ctx)).results.flatMap(({ findings }) => findings)).toEqual([]);
    // What was stored must also be fit to show.
    await app.list("/rejections");
    for (const list of ["/notifications", "/payments", "/exceptions"]) {
      const rows = await app.list(list);
      for (const { id } of random.shuffle(rows).slice(0, 15)) await app.api("GET", `${list}/${id}`);
    }
  },
  120_000,
);
