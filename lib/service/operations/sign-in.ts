import { eq } from "drizzle-orm";
import { z } from "zod";
import { PERSON_ROLES, sessions } from "@/db/schema/people";
import { asOpened, byId, oneLine } from "@/lib/kernel/api/fields";
import { transaction } from "@/lib/kernel/context";
import { found, Refusal } from "@/lib/kernel/refusal";
import { endOtherSessions, endSessions, listSessions, sessionView } from "@/lib/oversight/auth/own-sessions";
import { requireRecentSignIn } from "@/lib/oversight/auth/recent";
import { readRules } from "@/lib/oversight/auth/rules";
import { connectionInput, connectionOf, readConnection } from "@/lib/oversight/single-sign-on/connection";
import { faultOf } from "@/lib/oversight/single-sign-on/issuer";
import {
  changeRules,
  mapGroup,
  removeConnection,
  saveConnection,
  unmapGroup,
} from "@/lib/oversight/single-sign-on/settings";
import { accountView, rules, settingsView, viewAccount, viewSettings } from "@/lib/oversight/single-sign-on/view";
import { recordAudit } from "@/lib/registers/audit/record";
import { action, edit, operation } from "./operation";

const tags = ["People"];
const nothing = z.object({});
const group = z.object({ name: oneLine.describe("As the issuer's claim spells it.") });

const signIn = {
  get: operation("read_admin", { method: "GET", path: "/sign-in", summary: "Read how people sign in", tags })
    .input(nothing)
    .output(settingsView)
    .handler(({ context }) => viewSettings(context.ctx)),

  setRules: edit("admin", {
    method: "PATCH",
    path: "/sign-in",
    summary: "Switch passwords off or on, or require a second factor",
    tags,
    audited: ["passwords", "secondFactor"],
    current: readRules,
  })
    .input(rules.partial().extend(asOpened))
    .output(settingsView)
    .handler(async ({ context: { ctx, actor }, input }) => {
      requireRecentSignIn(ctx, actor);
      await changeRules(ctx, actor, input);
      return viewSettings(ctx);
    }),

  connect: operation("admin", {
    method: "POST",
    path: "/sign-in/connection",
    summary: "Test a connection to an OpenID Connect issuer, and save it if it passes",
    tags,
  })
    .input(connectionInput)
    .output(settingsView)
    .handler(async ({ context: { ctx, actor }, input }) => {
      requireRecentSignIn(ctx, actor);
      const connection = connectionOf(input, await readConnection(ctx));
      const fault = await faultOf(ctx, connection);
      if (fault) throw new Refusal(422, `The test failed, so nothing was saved. ${fault}`);
      return transaction(ctx, async (tx) => {
        await saveConnection(tx, connection);
        const details = { ...connection, clientSecret: input.clientSecret && "(given)" };
        await recordAudit(tx, actor, { action: "signIn.connect", details });
        return viewSettings(tx);
      });
    }),

  test: operation("admin", {
    method: "POST",
    path: "/sign-in/connection/test",
    summary: "Test the connection that is saved",
    tags,
  })
    .input(nothing)
    .output(z.object({ ok: z.boolean(), fault: z.string().nullable() }))
    .handler(async ({ context: { ctx, actor } }) => {
      const fault = (await faultOf(ctx, found(await readConnection(ctx), "connection"))) ?? null;
      await recordAudit(ctx, actor, { action: "signIn.test", details: { fault } });
      return { ok: fault === null, fault };
    }),

  disconnect: action("admin", {
    method: "DELETE",
    path: "/sign-in/connection",
    summary: "Remove single sign-on, with its groups, linked accounts and sessions",
    tags,
  })
    .input(nothing)
    .output(settingsView)
    .handler(async ({ context: { ctx, actor } }) => {
      requireRecentSignIn(ctx, actor);
      await removeConnection(ctx);
      return viewSettings(ctx);
    }),

  mapGroup: action("admin", {
    method: "POST",
    path: "/sign-in/groups",
    summary: "Give the members of a group a role, from their next sign-in",
    tags,
    audited: ["name", "role"],
  })
    .input(group.extend({ role: z.enum(PERSON_ROLES) }))
    .output(settingsView)
    .handler(async ({ context: { ctx, actor }, input }) => {
      requireRecentSignIn(ctx, actor);
      await mapGroup(ctx, actor, input.name, input.role);
      return viewSettings(ctx);
    }),

  unmapGroup: action("admin", {
    method: "POST",
    path: "/sign-in/groups/remove",
    summary: "Take a group's role away, from its members' next sign-in",
    tags,
    audited: ["name"],
  })
    .input(group)
    .output(settingsView)
    .handler(async ({ context: { ctx, actor }, input }) => {
      requireRecentSignIn(ctx, actor);
      await unmapGroup(ctx, input.name);
      return viewSettings(ctx);
    }),
};

const ended = z.object({ ended: z.int() });

const account = {
  get: operation("read", { method: "GET", path: "/me/sign-in", summary: "Read how you can sign in", tags })
    .input(nothing)
    .output(accountView)
    .handler(({ context: { ctx, actor } }) => viewAccount(ctx, actor.userId)),

  sessions: operation("read", { method: "GET", path: "/me/sessions", summary: "List your sessions", tags })
    .input(nothing)
    .output(z.object({ sessions: z.array(sessionView) }))
    .handler(async ({ context: { ctx, actor } }) => ({ sessions: await listSessions(ctx, actor) })),

  endSession: action("read", { method: "DELETE", path: "/me/sessions/{id}", summary: "End a session of yours", tags })
    .input(byId)
    .output(ended)
    .handler(async ({ context: { ctx, actor }, input }) => ({
      ended: found((await endSessions(ctx, actor, eq(sessions.id, input.id))) || undefined, "session"),
    })),

  endOtherSessions: action("read", {
    method: "DELETE",
    path: "/me/sessions",
    summary: "End all your sessions but the one that makes this call",
    tags,
  })
    .input(nothing)
    .output(ended)
    .handler(async ({ context: { ctx, actor } }) => ({ ended: await endOtherSessions(ctx, actor) })),
};

export const signInOperations = { signIn, account };
