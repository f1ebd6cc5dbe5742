import { sql } from "drizzle-orm";
import { expect, test } from "vitest";
import { startApp } from "@/testing/app";
import { perProcess, rehearse, transaction, withPreparedPlans } from "./context";

const planMode = async ({ db }) =>
  (await db.execute(sql`select current_setting(${"plan_cache_mode"}) as mode`))[0].mode;

test("only small batches get prepared plans, and a transaction keeps its connection", async () => {
  const { ctx } = await startApp();
  await expect.poll(() => planMode(withPreparedPlans(ctx))).toBe("force_generic_plan");
  expect(await planMode(withPreparedPlans(ctx, 500))).toBe("auto");
  expect(await transaction(ctx, (tx) => planMode(withPreparedPlans(tx)))).toBe("auto");

  const prepared = withPreparedPlans(ctx);
  expect(await transaction(prepared, (tx) => planMode(perProcess((made) => made)(tx) === ctx ? tx : ctx))).toBe(
    "force_generic_plan",
  );
  await transaction(prepared, async (tx) => {
    await rehearse(tx, ({ db }) => db.execute(sql`update company set time_zone = ${"Asia/Tokyo"}`));
    expect((await tx.db.execute(sql`select time_zone from company`))[0].time_zone).not.toBe("Asia/Tokyo");
  });
});
