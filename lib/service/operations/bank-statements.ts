import { z } from "zod";
import { MAX_BANK_FILE_MIB } from "@/lib/finance/bank-files/limits";
import { bankPreview, previewBankFile } from "@/lib/finance/bank-files/preview";
import { outcomeView } from "@/lib/finance/bank-matching/outcome";
import { bankAccountView, listAccounts, nameAccount, readAccount } from "@/lib/finance/bank-statements/accounts";
import { proposeStatement } from "@/lib/finance/bank-statements/approval";
import { discardStatement } from "@/lib/finance/bank-statements/discard";
import { knownFor } from "@/lib/finance/bank-statements/read-file";
import {
  bankMapping,
  readAgain,
  uploadedView,
  uploadFields,
  uploadStatement,
} from "@/lib/finance/bank-statements/upload";
import {
  findStatement,
  listStatements,
  readStatement,
  readStatementDetail,
  statementDetail,
  statementQuery,
  statementView,
} from "@/lib/finance/bank-statements/view";
import { asOpened, byId, oneLine } from "@/lib/kernel/api/fields";
import { onePage, pageOf } from "@/lib/kernel/api/paging";
import { readFile } from "@/lib/registers/files/read";
import { proposalFields, proposalOutcome } from "@/lib/registers/proposals/propose";
import { action, edit, operation } from "./operation";

const tags = ["Bank"];

const create = operation("finance", {
  method: "POST",
  path: "/bank-statements",
  summary: "Upload a bank statement",
  description: `Multipart, with the file in \`file\`: MT940, camt.053 or OFX, also zipped, or CSV or xlsx with a \`mapping\`. At most ${MAX_BANK_FILE_MIB} MiB. Read the statement until it is no longer \`running\`. The same file again, or an overlapping one, adds nothing.`,
  tags,
})
  .input(uploadFields.extend({ file: z.file() }))
  .output(uploadedView)
  .handler(({ context: { ctx, actor }, input }) => uploadStatement(ctx, actor, input.file, input.mapping));

const list = operation("read", {
  method: "GET",
  path: "/bank-statements",
  summary: "List bank statements, newest first",
  tags,
})
  .input(statementQuery)
  .output(pageOf(statementView))
  .handler(({ context, input }) => listStatements(context.ctx, input));

const get = operation("read", { method: "GET", path: "/bank-statements/{id}", summary: "Read a bank statement", tags })
  .input(byId)
  .output(statementDetail)
  .handler(({ context, input }) => readStatementDetail(context.ctx, input.id));

const preview = operation("finance", {
  method: "POST",
  path: "/bank-statements/{id}/preview",
  summary: "Show how a mapping would read a statement's file",
  tags,
})
  .input(byId.extend({ mapping: bankMapping.optional().describe("If absent, the one that it was uploaded with.") }))
  .output(bankPreview)
  .handler(async ({ context: { ctx }, input }) => {
    const { fileId, mapping } = await findStatement(ctx, input.id);
    return previewBankFile(() => readFile(ctx, fileId), await knownFor(ctx, input.mapping ?? mapping));
  });

const retry = action("finance", {
  method: "POST",
  path: "/bank-statements/{id}/retry",
  summary: "Read a failed statement again, with a mapping",
  description: "A table's columns are remembered for the next file with the same headers.",
  tags,
})
  .input(byId.extend({ mapping: bankMapping }))
  .output(statementView)
  .handler(async ({ context: { ctx, actor }, input: { id, mapping } }) => {
    await readAgain(ctx, actor, id, mapping);
    return readStatement(ctx, id);
  });

const propose = action("finance", {
  method: "POST",
  path: "/bank-statements/{id}/propose",
  summary: "Ask again for a statement's approval",
  description: "A statement that has transfers to book asks by itself. This is for one that was declined or withdrawn.",
  tags,
})
  .input(byId.extend(proposalFields))
  .output(proposalOutcome)
  .handler(({ context: { ctx, actor }, input: { id, ...grounds } }) => proposeStatement(ctx, actor, id, grounds));

const discard = action("finance", {
  method: "POST",
  path: "/bank-statements/{id}/discard",
  summary: "Discard a wrong statement",
  description: "Its lines go, unless another statement lists them. If that takes payments back, it is a proposal.",
  tags,
})
  .input(byId.extend(proposalFields))
  .output(outcomeView)
  .handler(({ context: { ctx, actor }, input: { id, ...grounds } }) => discardStatement(ctx, actor, id, grounds));

const accounts = operation("read", {
  method: "GET",
  path: "/bank-accounts",
  summary: "List bank accounts",
  description: "An account is made by the first statement that names it.",
  tags,
})
  .output(pageOf(bankAccountView))
  .handler(async ({ context }) => onePage(await listAccounts(context.ctx)));

const update = edit("finance", {
  method: "PATCH",
  path: "/bank-accounts/{id}",
  summary: "Name a bank account",
  tags,
  audited: ["name"],
  current: (tx, { id }) => readAccount(tx, id),
})
  .input(byId.extend({ name: oneLine.nullable(), ...asOpened }))
  .output(bankAccountView)
  .handler(async ({ context: { ctx }, input: { id, name } }) => {
    await nameAccount(ctx, id, name);
    return readAccount(ctx, id);
  });

export const bankStatementOperations = {
  bankStatements: { create, list, get, preview, retry, propose, discard },
  bankAccounts: { list: accounts, update },
};
