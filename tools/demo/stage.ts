import { createRouterClient, type RouterClient } from "@orpc/server";
import type { Context } from "@/lib/kernel/context";
import { router } from "@/lib/service/operations/router";
import type { World } from "./world";

export type Caller = "admin" | "finance" | "support" | "app";
export type Keys = Record<Caller, string>;

/** The installation, the world around it, and the API as each of its callers sees it. */
export interface Stage extends Record<Caller, RouterClient<typeof router>> {
  ctx: Context;
  world: World;
}

export function openStage(ctx: Context, world: World, keys: Keys): Stage {
  const as = (caller: Caller) =>
    createRouterClient(router, { context: { ctx, headers: { authorization: `Bearer ${keys[caller]}` } } });
  return { ctx, world, admin: as("admin"), finance: as("finance"), support: as("support"), app: as("app") };
}
