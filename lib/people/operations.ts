import { isNull } from "drizzle-orm";
import { z } from "zod";
import { PERSON_ROLES, ROLES, users } from "@/db/schema/people";
import { byId, id, person, reason } from "@/lib/api/fields";
import { action, operation } from "@/lib/api/operation";
import { onePage, pageOf } from "@/lib/api/paging";
import { keyOperations } from "@/lib/auth/key-operations";
import { readCompany } from "@/lib/company/read";
import { addUser } from "./add";
import { changePerson, removePerson } from "./change";
import { email, personName } from "./fields";
import { issueLink, lockPeople } from "./join";
import { readUser } from "./read";
import { resetPassword } from "./reset";
import { personView, viewPeople, viewPerson } from "./view";

const tags = ["People"];

const role = z.enum(PERSON_ROLES);
const withLink = personView.extend({
  link: z.string().describe("Works once, and is shown this once. With it they choose their password."),
  linkExpiresAt: z.date(),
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

const invite = action("admin", {
  method: "POST",
  path: "/people",
  summary: "Invite a person",
  tags,
  audited: ["email", "name", "role"],
})
  .input(z.object({ email, name: personName.optional(), role }))
  .output(withLink)
  .handler(async ({ context: { ctx }, input }) => {
    const { id } = await addUser(ctx, input);
    return { ...(await viewPerson(ctx, id)), ...(await issueLink(ctx, "invitation", id)) };
  });

const reset = action("admin", {
  method: "POST",
  path: "/people/{id}/reset",
  summary: "End a person's password and sessions, and make a link for a new password",
  tags,
})
  .input(byId)
  .output(withLink)
  .handler(async ({ context: { ctx }, input }) => {
    await lockPeople(ctx);
    const { id } = await readUser(ctx, input.id);
    const link = await resetPassword(ctx, id);
    return { ...(await viewPerson(ctx, id)), ...link };
  });

const successorId = id.optional().describe("Who takes over their work. The caller, if absent.");

const update = action("admin", {
  method: "PATCH",
  path: "/people/{id}",
  summary: "Change a person's name or role",
  tags,
  audited: ["name", "role", "successorId"],
})
  .input(byId.extend({ name: personName.optional(), role: role.optional(), successorId }))
  .output(personView)
  .handler(async ({ context: { ctx, actor }, input }) => {
    await changePerson(ctx, actor, input);
    return viewPerson(ctx, input.id);
  });

const remove = action("admin", {
  method: "POST",
  path: "/people/{id}/remove",
  summary: "Remove a person, revoke their keys and hand their work over",
  tags,
  audited: ["successorId"],
})
  .input(byId.extend({ successorId, reason: reason.optional() }))
  .output(personView.extend({ successor: person, exceptionsHandedOver: z.int() }))
  .handler(async ({ context: { ctx, actor }, input }) => {
    const handedOver = await removePerson(ctx, actor, input);
    return { ...(await viewPerson(ctx, input.id)), ...handedOver };
  });

export const peopleOperations = { people: { me, list, invite, update, reset, remove }, keys: keyOperations };
