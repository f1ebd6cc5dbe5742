import { closeContext, openContext, type Context } from "@/lib/context";
import { openInstallation } from "@/lib/postgres/installation";
import { prepareInstallation } from "@/lib/startup";

/** Runs `work` on the migrated database, then stops whatever was started for it. */
export async function withInstallation<T>(work: (ctx: Context, setupLink?: string) => Promise<T>): Promise<T> {
  const installation = await openInstallation(process.env);
  try {
    const ctx = openContext(installation.settings);
    try {
      const { setupLink } = await prepareInstallation(ctx);
      return await work(ctx, setupLink);
    } finally {
      await closeContext(ctx);
    }
  } finally {
    await installation.release();
  }
}
