import { createHash } from "node:crypto";
import { and, eq, inArray } from "drizzle-orm";
import { z } from "zod";
import { storedBankMapping, type BankMapping } from "@/db/formats/bank";
import { lockNames } from "@/db/locks";
import { bankStatements } from "@/db/schema/bank";
import { files } from "@/db/schema/files";
import { MAX_BANK_FILE_BYTES, MAX_BANK_FILE_MIB } from "@/lib/finance/bank-files/limits";
import type { Actor } from "@/lib/kernel/access";
import { currency } from "@/lib/kernel/api/fields";
import { transaction, type Context, type Transaction } from "@/lib/kernel/context";
import { wake } from "@/lib/kernel/duty";
import { newId } from "@/lib/kernel/ids";
import { Refusal } from "@/lib/kernel/refusal";
import { recordAudit } from "@/lib/registers/audit/record";
import { storeFile } from "@/lib/registers/files/store";
import { READ_STATEMENTS } from "./read-file";
import { findStatement, readStatement, statementView } from "./view";

export const bankMapping = storedBankMapping.extend({
  currency: currency.optional().describe("For a file that names none."),
});

function parseJson(value: unknown): unknown {
  try {
    return typeof value === "string" ? JSON.parse(value) : value;
  } catch {
    return value;
  }
}

export const uploadFields = z.object({
  mapping: z.preprocess(parseJson, bankMapping).optional().describe("As JSON. MT940, camt.053 and OFX need none."),
});

export const uploadedView = statementView.extend({
  repeated: z.boolean().describe("The same file was uploaded before, and this is that statement."),
});

async function hashOf(file: Blob): Promise<string> {
  const digest = createHash("sha256");
  for await (const chunk of file.stream()) digest.update(chunk);
  return digest.digest("hex");
}

export async function uploadStatement(ctx: Context, actor: Actor, file: File, mapping: BankMapping = {}) {
  if (file.size === 0) throw new Refusal(400, "file: is empty");
  if (file.size > MAX_BANK_FILE_BYTES)
    throw new Refusal(413, `file: is larger than ${MAX_BANK_FILE_MIB} MiB. Split it by date`);
  const sha256 = await hashOf(file);
  return transaction(ctx, async (tx): Promise<z.infer<typeof uploadedView>> => {
    await lockNames(tx.db, [`bank file ${sha256}`]);
    const earlier = await tx.db
      .select({ id: bankStatements.id, mapping: bankStatements.mapping })
      .from(bankStatements)
      .innerJoin(files, eq(files.id, bankStatements.fileId))
      .where(and(eq(files.sha256, sha256), inArray(bankStatements.status, ["running", "done"])));
    const same = earlier.find((row) => !mapping.account || row.mapping.account === mapping.account);
    if (same) return { ...(await readStatement(tx, same.id)), repeated: true };

    const stored = await storeFile(tx, actor.userId, file, file.name);
    const [id, createdAt] = [newId(tx.now()), tx.now()];
    await tx.db
      .insert(bankStatements)
      .values({ id, fileId: stored.id, mapping, status: "running", uploadedBy: actor.userId, createdAt });
    await recordAudit(tx, actor, { action: "bankStatements.create", subject: id, details: { file: stored.name } });
    wake(tx, READ_STATEMENTS);
    return { ...(await readStatement(tx, id)), repeated: false };
  });
}

/** Whoever says how a file is read has a hand in what it books, so the approval is then asked in their name. */
export async function readAgain(tx: Transaction, { userId }: Actor, id: string, mapping: BankMapping): Promise<void> {
  const { status } = await findStatement(tx, id);
  const again = await tx.db
    .update(bankStatements)
    .set({ status: "running", tries: 0, error: null, question: null, mapping, uploadedBy: userId })
    .where(and(eq(bankStatements.id, id), eq(bankStatements.status, "failed")))
    .returning({ id: bankStatements.id });
  if (again.length === 0)
    throw new Refusal(409, `Only a statement that failed can be read again, and this one is ${status}.`);
  wake(tx, READ_STATEMENTS);
}
