// Gives a month's file out, and remembers that it did.
import { hash } from "node:crypto";
import { and, eq } from "drizzle-orm";
import { JOURNAL_FORMATS, PLAIN_COLUMNS } from "@/db/formats/journal-words";
import { journalExports, journalFiles, type JournalEdition } from "@/db/schema/general-ledger";
import { may, type Actor } from "@/lib/kernel/access";
import { transaction, type Context, type Transaction } from "@/lib/kernel/context";
import { MINUTE_MS } from "@/lib/kernel/durations";
import type { ZipFile } from "@/lib/kernel/exports/zip";
import { newId } from "@/lib/kernel/ids";
import { inSnapshot } from "@/lib/kernel/readers";
import { found, Refusal } from "@/lib/kernel/refusal";
import { recordAudit } from "@/lib/registers/audit/record";
import { findEdition, fixJournal, isClosed, refuseMissing, valueThrough, whyNoJournal } from "./editions";
import { fileRequest, isImportable, layOutFile, type FileRequest, type Layout } from "./lay-out";
import { readPresentation, requireHomeCurrency } from "./settings";

type MadeFile = ReturnType<Layout["write"]>;

export async function findCorrected(ctx: Context, { month, corrects, by }: FileRequest, edition?: JournalEdition) {
  if (!corrects) return undefined;
  if (!edition || corrects >= edition.number) throw new Refusal(400, "corrects: must be an earlier edition");
  if (by !== "month") throw new Refusal(400, "by: a correction is summed by month");
  const old = found(await findEdition(ctx, month, corrects), "edition");
  if (old.valuation.currency !== edition.valuation.currency)
    throw new Refusal(409, `Edition ${corrects} is in ${old.valuation.currency}, so no journal can correct it.`);
  return old;
}

function refusalOf({ gaps, faults, format }: Layout, advice: string): Refusal {
  const accounts = [...new Set(gaps.map(({ account }) => account))].join(", ");
  const lacking = `For ${format.title}, these accounts need a ${format.needs.join(" or a ")}: ${accounts}.`;
  return new Refusal(409, [...(accounts ? [lacking] : []), ...faults, advice].join(" "), { gaps, faults });
}

function variantOf({ format, by, corrects, columns, separator }: FileRequest): string {
  return [format, by, corrects, ...(format === "plain" ? [columns, separator] : [])].join(" ");
}

/** The file as it was first made. If it cannot be made, the layout that says why. */
async function keptFile(ctx: Context, edition: JournalEdition, request: FileRequest): Promise<MadeFile | Layout> {
  const key = { month: edition.month, edition: edition.number, variant: variantOf(request) };
  const { month, edition: number, variant, name, content } = journalFiles;
  const read = () =>
    ctx.db
      .select({ name, content })
      .from(journalFiles)
      .where(and(eq(month, key.month), eq(number, key.edition), eq(variant, key.variant)));
  const [kept] = await read();
  if (kept) return kept;
  const layout = layOutFile(edition, request, await findCorrected(ctx, request, edition));
  if (!isImportable(layout)) return layout;
  await ctx.db
    .insert(journalFiles)
    .values({ ...key, ...layout.write() })
    .onConflictDoNothing();
  return found((await read())[0], "file");
}

async function remember(tx: Transaction, actor: Actor, request: FileRequest, edition: number | null, file: MadeFile) {
  const { month, format, by } = request;
  const [at, facts] = [tx.now(), { edition, format, name: file.name, sha256: hash("sha256", file.content) }];
  await tx.db.insert(journalExports).values({ ...facts, id: newId(at), at, userId: actor.userId, month, summedBy: by });
  await recordAudit(tx, actor, { action: "journals.file", subject: month, details: facts });
  return file;
}

async function exportFixed(tx: Transaction, actor: Actor, request: FileRequest): Promise<MadeFile> {
  const { month } = request;
  const fixed = await findEdition(tx, month, request.edition);
  if (!fixed) {
    const home = await requireHomeCurrency(tx);
    if (!may(actor.role, "finance"))
      throw new Refusal(409, `The journal of ${month} is not fixed yet. Finance's first download fixes it.`);
    refuseMissing(await fixJournal(tx, actor, month, home, "first export"));
  }
  const edition = fixed ?? found(await findEdition(tx, month), "edition");
  const file = await keptFile(tx, edition, request);
  // The refusal also undoes an edition that was made just now, so that setting the accounts is all it takes.
  if ("gaps" in file)
    throw refusalOf(file, `Put that right under Ledger, Accounts${fixed ? ", and reissue the journal" : ""}.`);
  return remember(tx, actor, request, edition.number, file);
}

/** An account that is not set is left empty, since a draft is for reading. */
async function makeDraft(ctx: Context, request: FileRequest): Promise<MadeFile> {
  const { month, by, edition, corrects } = request;
  if (edition ?? corrects) throw new Refusal(404, `${month} is not closed, so its journal has no editions.`);
  const home = await requireHomeCurrency(ctx);
  const { valuation, missing } = await valueThrough(ctx, month, home, by === "payout" ? "last" : "none");
  refuseMissing(missing);
  const presentation = await readPresentation(ctx);
  const layout = layOutFile({ month, valuation, presentation, number: null, fixedAt: ctx.now() }, request);
  if (layout.faults.length > 0) throw refusalOf(layout, "Put that right under Ledger, Accounts.");
  return layout.write();
}

export async function exportJournal(reader: Context, actor: Actor, request: FileRequest) {
  // Fixing many months at once may take longer than a read is given.
  const ctx = reader.root ?? reader;
  const obstacle = await whyNoJournal(ctx, request.month);
  if (obstacle) throw new Refusal(409, obstacle);
  const draft = (await isClosed(ctx, request.month))
    ? undefined
    : await inSnapshot(reader, (at) => makeDraft(at, request));
  const { name, content } = await transaction(
    ctx,
    (tx) => (draft ? remember(tx, actor, request, null, draft) : exportFixed(tx, actor, request)),
    { statementLimitMs: 10 * MINUTE_MS },
  );
  const text = `text/csv; charset=${request.format === "datev" ? "windows-1252" : "utf-8"}`;
  const type = name.endsWith(".zip") ? "application/zip" : text;
  return {
    headers: { "content-type": type, "content-disposition": `attachment; filename="${name}"` },
    body: new Blob([new Uint8Array(content)]).stream(),
  };
}

/** For the pack: each edition's month in every format that its accounts allow, and by day with each line's rate. */
export async function* journalPackFiles(ctx: Context, month: string): AsyncGenerator<ZipFile> {
  const requests = [
    ...JOURNAL_FORMATS.filter((format) => format !== "plain").map((format) => ({ format })),
    { format: "plain", by: "day", columns: PLAIN_COLUMNS.join() },
  ].map((asked) => fileRequest.parse({ month, ...asked }));
  const editions = (await findEdition(ctx, month))?.number ?? 0;
  for (let number = 1; number <= editions; number++) {
    const edition = found(await findEdition(ctx, month, number), "edition");
    for (const request of requests) {
      const kept = await keptFile(ctx, edition, request);
      // The plain one names Quittance's own accounts too, so it can be read without the company's.
      const file = "gaps" in kept ? request.format === "plain" && kept.write() : kept;
      if (file) yield { name: `general-ledger/${file.name}`, content: [file.content] };
    }
  }
}
