import { backUp } from "@/lib/service/host/backups/back-up";
import { secretKeyFile } from "@/lib/service/host/postgres/installation";
import { withExistingInstallation } from "./installation";
import { report, type OutputOptions } from "./output";

export function backup(file: string, options: OutputOptions): Promise<void> {
  return withExistingInstallation(async (ctx) => {
    console.error(`Writing ${file}…`);
    const { takenAt } = await backUp(ctx, file);
    const key = process.env.QUITTANCE_SECRET_KEY ? "QUITTANCE_SECRET_KEY" : secretKeyFile(ctx.settings.dataDir);
    report(
      options,
      { file, takenAt, key },
      `Backed up to ${file}, as of ${takenAt.toISOString()}.\n` +
        `It cannot be restored without the secret key, which is not in it. Keep a copy of ${key} apart from it.`,
    );
  });
}
