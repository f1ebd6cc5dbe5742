import { isNull } from "drizzle-orm";
import { z } from "zod";
import { PERSON_ROLES, ROLES, users } from "@/db/schema/people";
import { asOpened, byId, email, id, oneLine, person, reason } from "@/lib/kernel/api/fields";
import { onePage, pageOf } from "@/lib/kernel/api/paging";
import { readCompany } from "@/lib/kernel/company/read";
import { transaction } from "@/lib/kernel/context";
import { addUser } from "@/lib/oversight/people/add";
import { reportReset, watchingApprovers } from "@/lib/oversight/people/approvers";
import { changePerson, removePerson } from "@/lib/oversight/people/change";
import { emailLink } from "@/lib/oversight/people/email-link";
import { issueLink, lockPeople } from "@/lib/oversight/people/join";
import { resetPassword } from "@/lib/oversight/people/reset";
import { personView, viewPeople, viewPerson } from "@/lib/oversight/people/view";
import { recordAudit } from "@/lib/registers/audit/record";
import { readUser } from "@/lib/registers/users/read";
import { keyOperations } from "./keys";
import { action, edit, operation } from "./operation";

const tags = ["People"];

const role = z.enum(PERSON_ROLES);
const withLink = personView.extend({
  link: z.string().describe("Works once, and is shown this once. With it they choose their password."),
  linkExpiresAt: z.date(),
  emailed: z.boolean().describe("Whether the mail server, if one is set up, took the link for them."),
  emailFailure: z.string().nullable(),
});

const me = operation("app_read", {
  method: "GET",
  path: "/me",
  summary: "Read who is calling, and with which role",
  tags,
})
  .input(z.object({}))
  .output(person.extend({ role: z.enum(ROLES), company: z.object({ name: z.string(), timeZone: z.string() }) }))
  .handler(async ({ context: { ctx, actor } }) => ({
    ...(await readUser(ctx, actor.userId)),
    role: actor.role,
    company: await readCompany(ctx),
  }));

const list = operation("read", { method: "GET", path: "/people", summary: "List people", tags })
  .input(z.object({ includeRemoved: z.boolean().default(false) }))
  .output(pageOf(personView))
  .handler(async ({ context, input }) =>
    onePage(await viewPeople(context.ctx, input.includeRemoved ? undefined : isNull(users.removedAt))),
  );

const invite = operation("admin", { method: "POST", path: "/people", summary: "Invite a person", tags })
  .input(z.object({ email, name: oneLine.optional(), role }))
  .output(withLink)
  .handler(async ({ context: { ctx, actor }, input }) => {
    const invited = await transaction(ctx, async (tx) => {
      const { id } = await watchingApprovers(tx, actor, () => addUser(tx, input));
      await recordAudit(tx, actor, { action: "people.invite", subject: id, details: input });
      return { ...(await viewPerson(tx, id)), ...(await issueLink(tx, "invitation", id)) };
    });
    return { ...invited, ...(await emailLink(ctx, "invitation", invited)) };
  });

const reset = operation("admin", {
  method: "POST",
  path: "/people/{id}/reset",
  summary: "End a person's password and sessions, and make a link for a new password",
  tags,
})
  .input(byId)
  .output(withLink)
  .handler(async ({ context: { ctx, actor }, input }) => {
    const linked = await transaction(ctx, async (tx) => {
      await lockPeople(tx);
      const { id } = await readUser(tx, input.id);
      const link = await resetPassword(tx, id);
      await reportReset(tx, actor, id);
      await recordAudit(tx, actor, { action: "people.reset", subject: id, details: {} });
      return { ...(await viewPerson(tx, id)), ...link };
    });
    return { ...linked, ...(await emailLink(ctx, "reset", linked)) };
  });

const successorId = id.optional().describe("Who takes over their work. The caller, if absent.");

const update = edit("admin", {
  method: "PATCH",
  path: "/people/{id}",
  summary: "Change a person's name or role",
  tags,
  audited: ["name", "role", "successorId"],
  current: (tx, { id }) => viewPerson(tx, id),
})
  .input(byId.extend({ name: oneLine.optional(), role: role.optional(), successorId, ...asOpened }))
  .output(personView)
  .handler(async ({ context: { ctx, actor }, input }) => {
    await watchingApprovers(ctx, actor, () => changePerson(ctx, actor, input));
    return viewPerson(ctx, input.id);
  });

const remove = action("admin", {
  method: "POST",
  path: "/people/{id}/remove",
  summary: "Remove a person, revoke their own keys, and hand over their work and their apps' keys",
  tags,
  audited: ["successorId"],
})
  .input(byId.extend({ successorId, reason: reason.optional() }))
  .output(personView.extend({ successor: person, exceptionsHandedOver: z.int() }))
  .handler(async ({ context: { ctx, actor }, input }) => {
    const handedOver = await watchingApprovers(ctx, actor, () => removePerson(ctx, actor, input));
    return { ...(await viewPerson(ctx, input.id)), ...handedOver };
  });

export const peopleOperations = { people: { me, list, invite, update, reset, remove }, keys: keyOperations };
