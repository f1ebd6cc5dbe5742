import { isNull } from "drizzle-orm";
import { z } from "zod";
import { PERSON_ROLES, ROLES, users } from "@/db/schema/people";
import { may } from "@/lib/kernel/access";
import { asOpened, byId, day, email, id, oneLine, person, reason } from "@/lib/kernel/api/fields";
import { onePage, pageOf } from "@/lib/kernel/api/paging";
import { readCompany } from "@/lib/kernel/company/read";
import { transaction } from "@/lib/kernel/context";
import { Refusal } from "@/lib/kernel/refusal";
import { requireRecentSignIn } from "@/lib/oversight/auth/recent";
import { addUser } from "@/lib/oversight/people/add";
import { reportReset, watchingApprovers } from "@/lib/oversight/people/approvers";
import { changePerson, removePerson } from "@/lib/oversight/people/change";
import { emailLink } from "@/lib/oversight/people/email-link";
import { issueLink } from "@/lib/oversight/people/join";
import { lockPeople } from "@/lib/oversight/people/lock";
import { resetPassword } from "@/lib/oversight/people/reset";
import { personView, viewPeople, viewPerson } from "@/lib/oversight/people/view";
import { recordAudit } from "@/lib/registers/audit/record";
import { readUser } from "@/lib/registers/users/read";
import { keyOperations } from "./keys";
import { action, edit, operation } from "./operation";
import { signInOperations } from "./sign-in";

const tags = ["People"];

const role = z.enum(PERSON_ROLES);
const lastDay = day.describe("For an auditor or a viewer: the last day of their access.");
const withLink = personView.extend({
  link: z
    .string()
    .describe(
      "Works once, and is shown this once. With it they choose their password, or link their account at the issuer.",
    ),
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
  .handler(async ({ context: { ctx, actor }, input }) => {
    const people = await viewPeople(ctx, input.includeRemoved ? undefined : isNull(users.removedAt));
    return onePage(may(actor.role, "read_admin") ? people : people.map((one) => ({ ...one, signIn: null })));
  });

const invite = operation("admin", { method: "POST", path: "/people", summary: "Invite a person", tags })
  .input(z.object({ email, name: oneLine.optional(), role, lastDay: lastDay.optional() }))
  .output(withLink)
  .handler(async ({ context: { ctx, actor }, input }) => {
    requireRecentSignIn(ctx, actor);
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
  summary: "End a person's password, second factors, single sign-on and sessions, and make a new link",
  tags,
})
  .input(byId)
  .output(withLink)
  .handler(async ({ context: { ctx, actor }, input }) => {
    requireRecentSignIn(ctx, actor);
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
  summary: "Change a person's name, role or last day",
  tags,
  audited: ["name", "role", "lastDay", "successorId"],
  current: (tx, { id }) => viewPerson(tx, id),
})
  .input(
    byId.extend({
      name: oneLine.optional(),
      role: role.optional(),
      lastDay: lastDay.nullish(),
      successorId,
      ...asOpened,
    }),
  )
  .output(personView)
  .handler(async ({ context: { ctx, actor }, input }) => {
    if (input.role || input.lastDay !== undefined) requireRecentSignIn(ctx, actor);
    await lockPeople(ctx);
    const before = await readUser(ctx, input.id);
    if (before.roleFromGroups && input.role && input.role !== before.role)
      throw new Refusal(409, `role: comes from the groups of ${before.name}, so change those`);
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

export const peopleOperations = {
  people: { me, list, invite, update, reset, remove },
  keys: keyOperations,
  ...signInOperations,
};
