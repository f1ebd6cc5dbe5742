import assert from "node:assert/strict";
import { JOURNAL_ACCOUNTS } from "@/db/formats/journal-words";
import { toMicros } from "@/db/micros";
import { transaction } from "@/lib/kernel/context";
import { postTransfers } from "@/lib/registers/ledger/post";
import { readJournalFile } from "./journal-readers";

export const codeOf = (account) => String(1000 + JOURNAL_ACCOUNTS.indexOf(account));

/** Gives every account a code, and its own word as its name. */
export const setEveryAccount = (client) =>
  client.api("PATCH", "/ledger/accounts", {
    codes: JOURNAL_ACCOUNTS.map((account) => ({ account, code: codeOf(account), name: account })),
  });

export async function closeMonth(client, month) {
  const waive = (await client.api("GET", `/months/${month}`)).blockers.map(({ id }) => id);
  await client.api("POST", `/months/${month}/close`, { signedAs: "The controller", note: "Looked at", waive });
}

export const askForJournal = (client, month, query) =>
  client.call("GET", `/months/${month}/journal-file?${new URLSearchParams(query)}`);

/** Downloads a journal and reads it back. QuickBooks names its accounts, and the other formats give their codes. */
export async function downloadJournal(client, month, format = "quickbooks", query = {}) {
  const { status, headers, bytes } = await askForJournal(client, month, { format, ...query });
  assert.equal(status, 200, bytes.toString());
  const name = /filename="(.+)"/.exec(headers.get("content-disposition"))[1];
  return { name, bytes, lines: readJournalFile(format, name, bytes) };
}

let posted = 0;

/** Posts live transfers straight to the ledger. Each has `kind`, `amount`, `currency` and `at`. */
export const post = (app, source, ...drafts) =>
  transaction(app.ctx, (tx) =>
    postTransfers(
      tx,
      drafts.map(({ amount, at, ...draft }) => ({
        key: `posted:${posted++}`,
        mode: "live",
        sourceId: source.id,
        amount: typeof amount === "string" ? toMicros(amount) : amount,
        effectiveAt: new Date(at),
        ...draft,
      })),
    ),
  );

export function uploadRates(client, content, fields = {}) {
  const form = new FormData();
  form.set("file", new Blob([content]), "rates");
  for (const [name, value] of Object.entries<string>(fields)) form.set(name, value);
  return client.call("POST", "/rates/upload", form);
}
