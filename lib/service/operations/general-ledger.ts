import { z } from "zod";
import { fileFormat } from "@/db/formats/file-format";
import { reissue, reissueRequest } from "@/lib/finance/general-ledger/editions";
import { exportJournal } from "@/lib/finance/general-ledger/export";
import { FETCH_RATES, fetchLackingRates, uploadRates } from "@/lib/finance/general-ledger/get-rates";
import { fileRequest } from "@/lib/finance/general-ledger/lay-out";
import {
  exportQuery,
  exportView,
  listExports,
  previewJournal,
  previewView,
} from "@/lib/finance/general-ledger/preview";
import { MAX_RATES_MIB } from "@/lib/finance/general-ledger/rates/read-file";
import { listRates, rateId, rateQuery, rateView, removeRate } from "@/lib/finance/general-ledger/rates/store";
import { storedView, typedRate, typeRate } from "@/lib/finance/general-ledger/rates/store";
import { changeSettings, readSettings, requireHomeCurrency } from "@/lib/finance/general-ledger/settings";
import { settingsChange, settingsView } from "@/lib/finance/general-ledger/settings";
import { asOpened } from "@/lib/kernel/api/fields";
import { pageOf } from "@/lib/kernel/api/paging";
import { wake } from "@/lib/kernel/duty";
import { csvOutput } from "@/lib/kernel/exports/csv";
import { recordAudit } from "@/lib/registers/audit/record";
import { action, edit, operation } from "./operation";

const route = (method: "GET" | "POST" | "PATCH" | "DELETE", path: `/${string}`, summary: string) => {
  return { method, path, summary, tags: ["General ledger"] };
};

const file = operation("read", {
  ...route("GET", "/months/{month}/journal-file", "Download a month's journal for the general ledger"),
  description:
    "Live money in the home currency. A closed month always gives the same bytes, and an open one gives a draft. The answer is 409 while a rate is missing, or some of a closed month's accounts. With no account set at all, the file has stand-ins and its name says so.",
  outputStructure: "detailed",
  spec: (spec) => ({
    ...spec,
    responses: {
      200: {
        description: "The file, or a zip if the ledger's limits need several.",
        content: { "text/csv": {}, "application/zip": {} },
      },
    },
  }),
})
  .input(fileRequest)
  .output(csvOutput)
  .handler(({ context: { ctx, actor }, input }) => exportJournal(ctx, actor, input));

// The dashboard does not refresh what is named a preview, and this must follow rates and accounts.
const get = operation(
  "read",
  route("GET", "/months/{month}/journal-preview", "Preview a month's journal, with what it still lacks"),
)
  .input(fileRequest)
  .output(previewView)
  .handler(({ context, input }) => previewJournal(context.ctx, input));

const reissueJournal = action("finance", {
  ...route("POST", "/months/{month}/journal-editions", "Reissue a closed month's journal with today's accounts"),
  description: "Earlier editions stay, with their files.",
  audited: ["replaces", "revalue", "month"],
})
  .input(reissueRequest)
  .output(z.object({ changed: z.array(z.string()).describe("The months that got a new edition.") }))
  .handler(async ({ context: { ctx, actor }, input }) => ({ changed: await reissue(ctx, actor, input) }));

const downloads = operation("read", route("GET", "/journal-exports", "List who downloaded which journal, newest first"))
  .input(exportQuery)
  .output(pageOf(exportView))
  .handler(({ context, input }) => listExports(context.ctx, input));

const settings = operation("read", route("GET", "/journal-settings", "Read how journals are valued and written"))
  .input(z.object({}))
  .output(settingsView)
  .handler(({ context }) => readSettings(context.ctx));

const configure = edit("finance", {
  ...route("PATCH", "/journal-settings", "Change how journals are valued and written; fixed months keep their own"),
  audited: Object.keys(settingsChange.shape).filter((name) => name !== "ratesUrl"),
  current: readSettings,
})
  .input(settingsChange.extend(asOpened))
  .output(settingsView)
  .handler(async ({ context: { ctx }, input: { was, ...changes } }) => {
    await changeSettings(ctx, changes);
    wake(ctx, FETCH_RATES);
    return readSettings(ctx);
  });

const list = operation("read", route("GET", "/rates", "List exchange rates, newest first"))
  .input(rateQuery)
  .output(pageOf(rateView))
  .handler(({ context, input }) => listRates(context.ctx, input));

const create = action("finance", {
  ...route("POST", "/rates", "Give a rate of your own for a day or a range of days"),
  audited: Object.keys(typedRate.shape),
})
  .input(typedRate)
  .output(storedView)
  .handler(async ({ context: { ctx }, input }) => typeRate(ctx, await requireHomeCurrency(ctx), input));

const remove = action("finance", route("DELETE", "/rates/{id}", "Remove a rate; fixed months keep it"))
  .input(z.object({ id: rateId }))
  .output(rateView)
  .handler(({ context, input }) => removeRate(context.ctx, input.id));

const upload = operation("finance", {
  ...route("POST", "/rates/upload", "Upload a file of exchange rates"),
  description: `Multipart, with the file in \`file\`: the ECB's CSV, zip or XML, NBP's JSON, or your own CSV or xlsx with the columns date, currency and rate. At most ${MAX_RATES_MIB} MiB.`,
})
  .input(z.object({ ...fileFormat.shape, file: z.file() }))
  .output(storedView)
  .handler(({ context: { ctx, actor }, input: { file, ...format } }) => uploadRates(ctx, actor, file, format));

const fetchNow = operation("finance", route("POST", "/rates/fetch", "Fetch the rates that are lacking, now"))
  .input(z.object({}))
  .output(storedView.pick({ changed: true }))
  .handler(async ({ context: { ctx, actor }, signal }) => {
    const changed = await fetchLackingRates(ctx, signal);
    await recordAudit(ctx, actor, { action: "rates.fetch", details: { changed } });
    return { changed };
  });

export const generalLedgerOperations = {
  journals: { file, get, reissue: reissueJournal, downloads, settings, configure },
  rates: { list, create, remove, upload, fetch: fetchNow },
};
