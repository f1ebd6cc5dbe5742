import type { BrowserContext } from "@playwright/test";
import { eq } from "drizzle-orm";
import { users } from "@/db/schema/people";
import { createKey } from "@/lib/oversight/auth/keys";
import { setPassword } from "@/lib/oversight/auth/passwords";
import { addUser } from "@/lib/oversight/people/add";
import { apiClient } from "./api";
import type { Product } from "./product";

export const PASSWORD = "correct horse battery";

type Reachable = Pick<Product, "url" | "ctx">;

export async function addPerson({ url, ctx }: Reachable, role, name = `${role} person`) {
  const email = `${name.toLowerCase().replaceAll(" ", ".")}@example.com`;
  const { id } = await addUser(ctx, { email, name, role });
  const { key } = await createKey(ctx, { userId: id, role }, { name: "Tests", role });
  return { id, email, name, api: apiClient(url, key) };
}

export async function signIn({ url, ctx }: Reachable, browser: BrowserContext, email: string) {
  const [user] = await ctx.db.select().from(users).where(eq(users.email, email));
  await setPassword(ctx, user.id, PASSWORD);
  const reply = await browser.request.post(`${url}/api/auth/sign-in`, { data: { email, password: PASSWORD } });
  if (!reply.ok()) throw new Error(`Signing in answered ${reply.status()}: ${await reply.text()}`);
}
