import { z } from "zod";
import { asOpened, byId } from "@/lib/kernel/api/fields";
import { pageOf, paging } from "@/lib/kernel/api/paging";
import { personView, viewPerson } from "@/lib/oversight/people/view";
import { digestView, readDigest, wantDigest } from "@/lib/oversight/teamwork/digest";
import { addNote, listNotes, noteView, removeNote } from "@/lib/oversight/teamwork/notes";
import { absenceFields, endAbsence, setAbsence } from "@/lib/registers/users/absences";
import { action, edit, operation } from "./operation";

const notes = {
  list: operation("read", {
    method: "GET",
    path: "/payments/{id}/notes",
    summary: "List a payment's notes, newest first",
    tags: ["Payments"],
  })
    .input(byId.extend(paging))
    .output(pageOf(noteView))
    .handler(({ context, input }) => listNotes(context.ctx, input)),

  add: action("triage", {
    method: "POST",
    path: "/payments/{id}/notes",
    summary: "Leave a note on a payment",
    tags: ["Payments"],
  })
    .input(byId.extend({ text: z.string().trim().min(1, "must not be empty").max(10_000) }))
    .output(noteView)
    .handler(({ context: { ctx, actor }, input }) => addNote(ctx, actor, input.id, input.text)),

  remove: action("triage", {
    method: "DELETE",
    path: "/notes/{id}",
    summary: "Remove a note of one's own, or anybody's as an admin",
    tags: ["Payments"],
  })
    .input(byId)
    .output(byId)
    .handler(({ context: { ctx, actor }, input }) => removeNote(ctx, actor, input.id).then(() => input)),
};

const tags = ["People"];

const absences = {
  set: edit("triage", {
    method: "PUT",
    path: "/people/{id}/absence",
    summary: "Say when a person is away, and who stands in",
    description: "For oneself, or for anybody as an admin. It replaces their earlier absence.",
    tags,
    audited: Object.keys(absenceFields),
    current: async (tx, { id }) => (await viewPerson(tx, id)).absence ?? {},
  })
    .input(byId.extend({ ...absenceFields, ...asOpened }))
    .output(personView)
    .handler(async ({ context: { ctx, actor }, input }) => {
      await setAbsence(ctx, actor, input.id, input);
      return viewPerson(ctx, input.id);
    }),

  end: action("triage", {
    method: "DELETE",
    path: "/people/{id}/absence",
    summary: "Say that a person is back, or will not be away",
    tags,
  })
    .input(byId)
    .output(personView)
    .handler(async ({ context: { ctx, actor }, input }) => {
      await endAbsence(ctx, actor, input.id);
      return viewPerson(ctx, input.id);
    }),
};

const digest = {
  get: operation("read", { method: "GET", path: "/me/digest", summary: "Read the weekly digest", tags })
    .input(z.object({}))
    .output(digestView)
    .handler(({ context: { ctx, actor } }) => readDigest(ctx, actor.userId)),

  set: action("read", {
    method: "PUT",
    path: "/me/digest",
    summary: "Ask for the digest each Monday, or stop it",
    tags,
    audited: ["wanted"],
  })
    .input(z.object({ wanted: z.boolean() }))
    .output(z.object({ wanted: z.boolean() }))
    .handler(({ context: { ctx, actor }, input }) => wantDigest(ctx, actor.userId, input.wanted).then(() => input)),
};

export const teamworkOperations = { notes, absences, digest };
