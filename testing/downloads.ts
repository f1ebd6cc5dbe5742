import assert from "node:assert/strict";
import { strFromU8, unzipSync } from "fflate";
import Papa from "papaparse";

export function parseCsv(bytes) {
  const [header, ...lines] = Papa.parse(bytes.toString().trimEnd(), { delimiter: "," }).data;
  const isTotal = ([first]) => first.startsWith("Control total: ");
  return {
    rows: lines
      .filter((line) => !isTotal(line))
      .map((line) => Object.fromEntries(header.map((name, at) => [name, line[at]]))),
    totals: lines.filter(isTotal).map(([first]) => first.replace("Control total: ", "")),
  };
}

export async function readCsv(client, path) {
  const reply = await client.call("GET", path);
  assert.equal(reply.status, 200, reply.bytes.toString());
  return parseCsv(reply.bytes);
}

export const unzip = (bytes) =>
  Object.fromEntries(Object.entries(unzipSync(bytes)).map(([name, content]) => [name, strFromU8(content, true)]));
