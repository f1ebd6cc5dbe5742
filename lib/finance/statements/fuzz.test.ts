import { unzipSync, zipSync } from "fflate";
import { describe, expect, test } from "vitest";
import writeExcelFile from "write-excel-file/node";
import { toMicros } from "@/db/micros";
import { readImportFile } from "@/lib/books/wallets/import-file";
import { Refusal } from "@/lib/kernel/refusal";
import { Unreadable } from "@/lib/kernel/tables/unreadable";
import { fuzzRandom, ODD_TEXTS, spoilBytes } from "@/testing/fuzz";
import { readEntries } from "@/testing/statements";

const RUNS = 150;
const MAX_MESSAGE_CHARS = 1500;

const statement = (provider) => async (bytes) => {
  for (const entry of await readEntries(bytes, { provider, pieceBytes: 4096 })) {
    toMicros(entry.amount ?? "0");
    if (entry.when) new Date(entry.when.from).toISOString();
  }
};
const wallets = (bytes) => readImportFile({ file: new File([bytes], "wallets"), mode: "live", source: "cards" });

const FILES = {
  "a plain statement": {
    read: statement("paymentic"),
    lines: [
      "id,amount,currency,status,date",
      "A,1234.50,PLN,paid,2026-12-13T09:30:00Z",
      "B,-0.99,EUR,paid,13.12.2026 10:30",
    ],
  },
  "Stripe's payments": {
    read: statement("stripe"),
    lines: [
      "id,Created date (UTC),Amount,Amount Refunded,Currency,Converted Currency,Fee,Status,PaymentIntent ID,Mode",
      "ch_1,2026-12-13 09:30:00,12.50,2.50,eur,eur,0.40,Paid,pi_1,Live",
    ],
  },
  "Stripe's balance report": {
    read: statement("stripe"),
    lines: [
      "balance_transaction_id,created_utc,currency,gross,fee,net,reporting_category,source_id,charge_id,payment_intent_id",
      "txn_1,2026-12-13 09:30:00,eur,12.50,0.40,12.10,charge,ch_1,ch_1,pi_1",
      "txn_2,2026-12-14 09:30:00,eur,-12.10,0.00,-12.10,payout,po_1,,",
    ],
  },
  "Adyen's settlement details": {
    read: statement("adyen"),
    lines: [
      "Psp Reference,Creation Date,TimeZone,Type,Modification Reference,Gross Currency,Gross Debit (GC),Gross Credit (GC),Net Currency,Net Debit (NC),Net Credit (NC),Commission (NC),Batch Number",
      "P1,2026-12-13 09:30:00,CET,Settled,M1,EUR,,12.50,EUR,,12.10,0.40,7",
      "P1,2026-12-14 09:30:00,CET,Refunded,M2,EUR,2.50,,EUR,2.50,,,7",
    ],
  },
  "wallets to import": {
    read: wallets,
    lines: [
      "reference,currency,balance,customer,payment method,floor,target,charge,charge amount,next due,day of month",
      "acme,USD,42.50,cus_a,pm_a,20,100,phone,1.15,2027-04-01,1",
      "acme,,,,,,,campaign,10,2027-03-31,",
    ],
  },
};

describe.each(Object.entries(FILES))("%s is read, or refused with a short cause", (name, { read, lines }) => {
  const rows = () => lines.map((line) => line.split(","));
  const workbook = () => {
    const cells = rows().map((row) => row.map((text) => (text && Number.isFinite(Number(text)) ? Number(text) : text)));
    return writeExcelFile(cells).toBuffer();
  };

  async function expectReadOrRefused(clean, spoil) {
    await read(clean);
    const random = fuzzRandom(name);
    const faults = new Set();
    for (let run = 0; run < RUNS; run++)
      await read(spoil(random)).catch((error) => {
        const isRefusal = error instanceof Unreadable || error instanceof Refusal;
        if (!isRefusal || error.message.length > MAX_MESSAGE_CHARS) faults.add(error.stack.slice(0, 600));
      });
    expect([...faults]).toEqual([]);
  }

  test("with an odd cell", () =>
    expectReadOrRefused(lines.join("\n"), (random) => {
      const cells = rows();
      const row = cells[1 + random.below(cells.length - 1)];
      row[random.below(row.length)] = random.pick(ODD_TEXTS);
      return cells.join("\n");
    }));

  test("with damaged text", () =>
    expectReadOrRefused(lines.join("\n"), (random) => spoilBytes(lines.join("\r\n"), random)));

  test("as a damaged workbook", async () => {
    const clean = await workbook();
    await expectReadOrRefused(clean, (random) => spoilBytes(clean, random));
  }, 60_000);

  test("as a workbook with odd XML", async () => {
    const clean = await workbook();
    const parts = unzipSync(clean);
    await expectReadOrRefused(clean, (random) => {
      const part = random.pick(Object.keys(parts).filter((each) => each.startsWith("xl/") && parts[each].length > 0));
      const xml = Buffer.from(parts[part]).toString();
      const { index, 0: value } = random.pick([...xml.matchAll(/(?<==")[^"]*|(?<=>)[^<]+/g)]);
      const odd = xml.slice(0, index) + random.pick(ODD_TEXTS) + xml.slice(index + value.length);
      return zipSync(
        { ...parts, [part]: random.chance(0.8) ? Buffer.from(odd) : spoilBytes(xml, random) },
        { level: 0 },
      );
    });
  }, 60_000);
});
