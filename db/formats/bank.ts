import { z } from "zod";
import { fileFormat } from "./file-format";

export const BANK_FORMATS = ["mt940", "camt", "ofx", "table"] as const;
export type BankFormat = (typeof BANK_FORMATS)[number];

/** What a line's money may be for. A `transfer` is the earlier line that it returns. */
export const SHARE_KINDS = ["invoice", "wallet", "payout", "transfer"] as const;

const header = z.string().min(1).max(200);

const bankColumns = z
  .strictObject({
    date: header.describe("The day of booking."),
    amount: header.optional().describe("Negative for a debit, unless `direction` is given."),
    credit: header.optional().describe("With `debit`, in place of `amount`."),
    debit: header.optional(),
    direction: header.optional().describe("Says credit or debit, for amounts without a sign."),
    text: header,
    moreText: header.optional(),
    name: header.optional().describe("Of the other party."),
    counterAccount: header.optional(),
    reference: header.optional().describe("The bank's id for the line."),
    currency: header.optional(),
    balance: header.optional().describe("After the line. With it, a missing row is noticed."),
    account: header.optional().describe("The number of your own account."),
  })
  .refine(({ amount, credit, debit }) => (amount ? !credit && !debit : credit && debit), {
    path: ["amount"],
    error: "give either this or both credit and debit",
  });
export type BankColumns = z.infer<typeof bankColumns>;

/** A person's answers about a bank's file. Whatever is left out is taken from the file. */
export const storedBankMapping = z.strictObject({
  account: z.string().trim().min(1).max(64).optional().describe("Its number, for a file that names none."),
  currency: z.string().optional(),
  columns: bankColumns.optional().describe("For CSV and xlsx: the header of the column that holds each field."),
  ...fileFormat.shape,
  sheet: z.string().max(200).optional(),
});
export type BankMapping = z.infer<typeof storedBankMapping>;
