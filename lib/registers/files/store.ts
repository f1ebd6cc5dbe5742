import { createHash } from "node:crypto";
import { getTableName } from "drizzle-orm";
import { bigEndian, copyRowIn } from "@/db/copy";
import { fileChunks, files, type StoredFile } from "@/db/schema/files";
import { transaction, type Context } from "@/lib/kernel/context";
import { newId } from "@/lib/kernel/ids";
import { excerpt } from "@/lib/kernel/text";
import { writeBehind } from "@/lib/kernel/write-behind";

const CHUNK_BYTES = 1024 * 1024;
const CHUNK_COLUMNS = `${getTableName(fileChunks)} (file_id, number, content)`;
const MAX_NAME_CHARS = 200;

/** Stores a file whole or not at all, a chunk at a time. The caller has checked its size. */
export function storeFile(ctx: Context, userId: string, content: Blob, name: string): Promise<StoredFile> {
  return transaction(ctx, async (tx) => {
    const createdAt = tx.now();
    const id = newId(createdAt);
    const digest = createHash("sha256");
    async function* chunks() {
      for (let number = 0; number * CHUNK_BYTES < content.size; number++) {
        const chunk = Buffer.from(await content.slice(number * CHUNK_BYTES, (number + 1) * CHUNK_BYTES).arrayBuffer());
        digest.update(chunk);
        yield [Buffer.from(id.replaceAll("-", ""), "hex"), bigEndian(number, 4), chunk];
      }
    }
    await writeBehind(chunks(), (row) => copyRowIn(tx.db, CHUNK_COLUMNS, row));
    const file = {
      id,
      name: excerpt(name, MAX_NAME_CHARS) || "file",
      size: content.size,
      sha256: digest.digest("hex"),
      userId,
      createdAt,
    };
    await tx.db.insert(files).values(file);
    return file;
  });
}
