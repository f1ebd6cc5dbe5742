import { expect, test } from "vitest";
import { zipReply } from "./zip";

test("an archive says that its names are UTF-8, from Unix, and that its files can be read", async () => {
  async function* files() {
    yield { name: "wyciąg grudzień.csv", content: ["a"] };
  }
  const bytes = Buffer.from(await new Response(zipReply("pack", files(), new Date("2027-01-01")).body).arrayBuffer());
  const entry = bytes.subarray(bytes.lastIndexOf("PK\x01\x02", undefined, "latin1"));
  const [system, isUtf8, mode] = [entry[5], Boolean(entry.readUInt16LE(8) & 0x800), entry.readUInt16LE(40)];
  expect({ system, isUtf8, mode }).toEqual({ system: 3, isUtf8: true, mode: 0o100644 });
});
