import { resetAdmin } from "@/lib/oversight/people/reset";
import { withExistingInstallation } from "./installation";
import { report, type OutputOptions } from "./output";

export async function reset(email: string, options: OutputOptions): Promise<void> {
  const link = await withExistingInstallation((ctx) => resetAdmin(ctx, email));
  report(
    options,
    { link },
    `${email} is an admin, and can choose a password with this link, which works once:\n  ${link}`,
  );
}
