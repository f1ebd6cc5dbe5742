"use client";

import { Upload } from "lucide-react";
import { useRouter } from "next/navigation";
import { restUrl } from "@/components/api/client";
import { accountName, useAccounts, type Account } from "@/components/bank-lines/line";
import { Button } from "@/components/ui/button";
import { FieldRow, SelectField } from "@/components/ui/form/fields";
import { FileDrop } from "@/components/ui/form/file-drop";
import { FormDialog } from "@/components/ui/form/form-dialog";
import type { FormValues } from "@/components/ui/form/values";
import { ENCODINGS } from "@/db/formats/encodings";
import { MAX_BANK_FILE_BYTES, MAX_BANK_FILE_MIB } from "@/lib/finance/bank-files/limits";

/** By REST, where a large file is streamed. */
async function upload(form: FormValues, accounts: Account[]) {
  const file = form.file("file");
  if (!file) throw new Error("file: is required");
  if (file.size > MAX_BANK_FILE_BYTES)
    throw new Error(`file: is larger than ${MAX_BANK_FILE_MIB} MiB. Split it by date.`);
  const account = accounts.find(({ id }) => id === form.text("account"));
  const body = new FormData();
  body.set(
    "mapping",
    JSON.stringify({ account: account?.number, currency: account?.currency, encoding: form.optional("encoding") }),
  );
  body.set("file", file);
  const reply = await fetch(restUrl("/bank-statements"), { method: "POST", body });
  const answer = (await reply.json().catch(() => ({}))) as { id?: string; repeated?: boolean; message?: string };
  if (!reply.ok || !answer.id) throw new Error(answer.message ?? `The upload was refused with status ${reply.status}.`);
  return { id: answer.id, repeated: answer.repeated };
}

export function UploadDialog() {
  const router = useRouter();
  const accounts = useAccounts().data?.data ?? [];
  return (
    <FormDialog
      title="Upload a bank statement"
      description="The same days again add nothing, so files may overlap."
      trigger={
        <Button variant="primary" icon={Upload} shortcut="u">
          Upload a statement
        </Button>
      }
      submitLabel="Upload"
      onSubmit={(form) => upload(form, accounts)}
      success={({ repeated }) => (repeated ? "This file was uploaded before" : "Uploaded")}
      onSuccess={({ id }) => router.push(`/bank/statements/${id}`)}
    >
      <FileDrop name="file" label="File" hint="MT940, camt.053 or OFX, also zipped; or CSV or xlsx." required />
      <FieldRow>
        <SelectField
          name="account"
          label="Account"
          hint="For a file that names none."
          placeholder="As the file says"
          options={accounts.map((account) => ({ value: account.id, label: accountName(account) }))}
        />
        <SelectField
          name="encoding"
          label="Encoding"
          hint="If names came out wrong."
          placeholder="As the file shows"
          options={ENCODINGS.map((value) => ({ value, label: value }))}
        />
      </FieldRow>
    </FormDialog>
  );
}
