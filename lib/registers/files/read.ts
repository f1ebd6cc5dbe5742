import { eq } from "drizzle-orm";
import { z } from "zod";
import { copyBytesOut } from "@/db/copy";
import { files, type StoredFile } from "@/db/schema/files";
import type { Context } from "@/lib/kernel/context";
import { found } from "@/lib/kernel/refusal";

export const fileView = z.object({ id: z.string(), name: z.string(), size: z.int(), sha256: z.string() });

export async function requireFile(ctx: Context, id: string): Promise<StoredFile> {
  const [file] = await ctx.db.select().from(files).where(eq(files.id, id));
  return found(file, "file");
}

/** One short query for each chunk, so that a slow reader holds neither a connection nor a snapshot. */
export async function* readFile(ctx: Context, id: string): AsyncGenerator<Buffer> {
  // COPY takes no parameters.
  const ofTheFile = `select content from file_chunks where file_id = '${z.guid().parse(id)}'`;
  for (let number = 0; ; number++) {
    const chunk = await copyBytesOut(ctx.db, `${ofTheFile} and number = ${number}`);
    if (!chunk) return;
    yield chunk;
  }
}
