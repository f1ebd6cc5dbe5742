import Papa from "papaparse";
import { expect, test } from "vitest";
import { csvReply } from "./csv";

const columns = [
  { header: "Reference", text: (row) => row.reference },
  { header: "Amount", money: (row) => row },
];

async function exported(...pages) {
  const readPage = async (cursor = "0") => ({
    data: pages[+cursor],
    nextCursor: +cursor + 1 < pages.length ? String(+cursor + 1) : null,
  });
  const { body } = await csvReply("rows", { columns, readPage });
  return Papa.parse((await new Response(body).text()).trimEnd(), { delimiter: "," }).data;
}

test.each(["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", " =1", "＝1"])(
  "the reference %j stays text while a negative amount stays a number",
  async (reference) => {
    const [, row] = await exported([{ reference, amount: "-12.50", currency: "EUR" }]);
    expect(row).toEqual([`'${reference}`, "-12.50"]);
  },
);

test("commas, quotes, semicolons and line breaks come back as they were", async () => {
  const reference = 'Zażółć, "a";=b\nc';
  expect((await exported([{ reference }]))[1]).toEqual([reference, ""]);
});

test("control totals are exact across pages, and keep currencies and test money apart", async () => {
  const rows = await exported(
    [
      { amount: "9007199254740993.10", currency: "EUR" },
      { amount: "5", currency: "JPY" },
    ],
    [],
    [
      { amount: "0.200001", currency: "EUR" },
      { amount: "7.00", currency: "EUR", mode: "test" },
    ],
  );
  expect(rows.slice(5)).toEqual([
    ["Control total: Amount 5 JPY", ""],
    ["Control total: Amount 7.00 EUR (test)", ""],
    ["Control total: Amount 9007199254740993.300001 EUR", ""],
    ["Control total: 4 rows", ""],
  ]);
});

test("an empty list has its header and a count", async () => {
  expect(await exported([])).toEqual([
    ["Reference", "Amount"],
    ["Control total: 0 rows", ""],
  ]);
});

test("pages are read only as fast as the reader takes them", async () => {
  let reads = 0;
  const readPage = async () => ({ data: [{ reference: String(++reads) }], nextCursor: "more" });
  const reader = (await csvReply("rows", { columns, readPage })).body.getReader();
  await reader.read();
  await new Promise(setImmediate);
  await reader.cancel();
  expect(reads).toBeLessThanOrEqual(2);
});

test("a failure part-way breaks the download instead of ending it", async () => {
  const readPage = async (cursor) => (cursor ? Promise.reject(new Error("gone")) : { data: [], nextCursor: "more" });
  const { body } = await csvReply("rows", { columns, readPage });
  await expect(new Response(body).text()).rejects.toThrow("gone");
});
