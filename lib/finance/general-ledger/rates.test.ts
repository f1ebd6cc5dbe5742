import { zipSync } from "fflate";
import { expect, test } from "vitest";
import { startApp } from "@/testing/app";
import { askForJournal, post, uploadRates } from "@/testing/general-ledger";
import { serve } from "@/testing/loopback";
import { ecbCsv, ratePublishers } from "@/tools/fake-providers/rate-publishers";
import { publishesOn } from "./rates/publishers";

async function start(homeCurrency, ...days) {
  const app = await startApp({ now: "2027-01-04T09:00:00Z" });
  const shop = await app.addSource("paymentic");
  await app.api("PATCH", "/company", { homeCurrency });
  await post(
    app,
    shop,
    ...days.map((day) => ({ kind: "payment", amount: "100", currency: "USD", at: `${day}T12:00:00Z` })),
  );
  return app;
}

const preview = (app, month) => app.api("GET", `/months/${month}/journal-preview?format=plain&by=day`);
const payments = async (app, month) =>
  (await preview(app, month)).lines.filter(({ movement, debit }) => movement === "payment" && debit);

test("each publisher rests on its own holidays", () => {
  const rests = (day) => (["ecb", "nbp"] as const).filter((publisher) => !publishesOn(publisher, day)).join();
  const days = [
    "2026-04-03",
    "2026-04-06",
    "2026-06-04",
    "2026-12-24",
    "2024-12-24",
    "2027-03-29",
    "2038-04-26",
    "2027-01-02",
  ];
  expect(days.map(rests)).toEqual(["ecb", "ecb,nbp", "nbp", "nbp", "", "ecb,nbp", "ecb,nbp", "ecb,nbp"]);
});

test("nobody is called until fetching is on, and then only while rates are lacking", async () => {
  const app = await start("EUR", "2026-06-10", "2026-12-26");
  const publishers = ratePublishers(app.clock.now);
  await app.api("PATCH", "/journal-settings", { ratesUrl: await serve(publishers.listener) });
  await app.work();
  expect((await app.call("POST", "/rates/fetch", {})).status).toBe(409);
  expect(publishers.paths).toEqual([]);
  expect((await askForJournal(app, "2026-06", { format: "xero" })).json.message).toContain(
    "USD on 2026-06-10, 2026-06-30",
  );

  await app.api("PATCH", "/journal-settings", { fetchRates: true });
  await app.work();
  expect(await app.api("POST", "/rates/fetch", {})).toEqual({ changed: 0 });
  expect(await payments(app, "2026-12")).toMatchObject([{ rateOrigin: "ECB 2026-12-24" }]);
  app.clock.set("2027-01-06T09:00:00Z");
  await app.work();
  expect(publishers.paths).toEqual(["/stats/eurofxref/eurofxref-hist.zip", "/stats/eurofxref/eurofxref-hist-90d.xml"]);

  await app.api("PATCH", "/journal-settings", { rateSource: "nbp", rateDay: "day_before" });
  await app.work();
  expect(publishers.paths.slice(2)).toHaveLength(3);
  expect(await payments(app, "2026-12")).toMatchObject([{ rateOrigin: "NBP 249/A/NBP/2026 2026-12-23" }]);
  expect(await payments(app, "2026-06")).toMatchObject([{ rateOrigin: expect.stringContaining("2026-06-09") }]);
});

test("a publisher that fails is named, and stores nothing", async () => {
  const app = await start("EUR", "2026-12-10");
  const replies = [
    [503, ""],
    [200, "<html><p>Maintenance</p></html>"],
    [302, ""],
  ] as [number, string][];
  const ratesUrl = await serve((_, response) => {
    const [status, body] = replies.shift();
    response.writeHead(status).end(body);
  });
  await app.api("PATCH", "/journal-settings", { ratesUrl, fetchRates: true });
  for (const cause of ["It answered 503.", "Its answer holds no rates.", "It answered 302."]) {
    const { status, json } = await app.call("POST", "/rates/fetch", {});
    expect([status, json.message]).toEqual([502, `The rates could not be fetched from ECB. ${cause}`]);
  }
  expect((await app.api("GET", "/journal-settings")).fetchError).toContain("302");
  expect(await app.list("/rates")).toEqual([]);
});

const ECB_XML = (day) =>
  `<Envelope><Cube><Cube time='${day}'><Cube currency='USD' rate='1.2'/><Cube currency='PLN' rate='4.25'/></Cube></Cube></Envelope>`;

test("a rate is crossed without rounding, never stands in for a working day, and gives way to the company's own", async () => {
  const app = await start("PLN", "2026-12-06", "2026-12-07");
  for (const day of ["2026-12-04", "2026-12-31"]) await uploadRates(app, ECB_XML(day));
  expect((await preview(app, "2026-12")).missingRates).toEqual([{ currency: "USD", day: "2026-12-07" }]);
  await uploadRates(app, ECB_XML("2026-12-07"));
  await app.api("POST", "/rates", { day: "2026-12-07", base: "USD", quote: "PLN", rate: "3" });
  await app.api("POST", "/rates", { day: "2026-12-07", base: "PLN", quote: "USD", rate: "0.25" });
  expect(await payments(app, "2026-12")).toMatchObject([
    { debit: "354.17", rate: "3.54166667", rateOrigin: "ECB 2026-12-04" },
    { debit: "400.00", rate: "4", rateOrigin: "Own rate 2026-12-07" },
  ]);
  const [own, ...others] = await app.list("/rates", { origin: "own" });
  expect(others).toEqual([]);
  await app.api("DELETE", `/rates/${own.id}`);
  expect((await payments(app, "2026-12"))[1].rateOrigin).toBe("ECB 2026-12-07");
  expect(await app.list("/rates", { limit: "2" })).toHaveLength(6);
});

test("every kind of file is read exactly, and a doubtful one is refused", async () => {
  const app = await start("EUR");
  const upload = async (content, fields?) => (await uploadRates(app, content, fields)).json;
  const history = ecbCsv(["2026-12-02", "2026-12-01"]);
  expect(await upload(zipSync({ "eurofxref-hist.csv": Buffer.from(history) }))).toMatchObject({
    rates: 20,
    changed: 20,
  });
  const daily = ecbCsv(["2026-12-01"]).replace("2026-12-01", "1 December 2026").replaceAll(",", ", ");
  expect(await upload(daily)).toEqual({ rates: 10, changed: 0, firstDay: "2026-12-01", lastDay: "2026-12-01" });
  await upload(
    `[{"table":"A","no":"1/A/NBP/2026","effectiveDate":"2026-01-02","rates":[{"code":"IDR","mid":0.00021470}]}]`,
  );
  expect(await app.list("/rates", { origin: "nbp" })).toMatchObject([
    { base: "IDR", quote: "PLN", rate: "0.00021470" },
  ]);

  const own = "Rates\nDate;Currency;Rate\n01.02.2026;usd;0,8512\n";
  expect((await upload(own.replaceAll(".", "/"))).message).toContain("Line 3");
  expect(await upload(own, { dateOrder: "day_first" })).toMatchObject({ rates: 1, firstDay: "2026-02-01" });
  for (const [content, cause] of [
    ["date,currency,rate\n2026-01-05,USD,0", "is not a rate above zero"],
    ["date,currency,rate\n2026-01-05,USD,0.85\n2026-01-05,USD,0.86", "Line 3 has a second rate"],
    ["date,currency,rate\n2026-01-05,EUR,0.85", "a pair of the home currency"],
    ["Date,USD\n2026-01-05,1.16", "none of the ECB's or NBP's files"],
    ["<Cube><Cube currency='USD' rate='1'/></Cube>", "lacks a day or a rate"],
    ['{"table":"A"}', "not a list of NBP's tables"],
  ])
    expect((await upload(content)).message).toContain(cause);
});
