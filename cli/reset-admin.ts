import { readRules } from "@/lib/oversight/auth/rules";
import { resetAdmin } from "@/lib/oversight/people/reset";
import { withExistingInstallation } from "./installation";
import { report, type OutputOptions } from "./output";

export async function reset(email: string, options: OutputOptions): Promise<void> {
  const { link, passwordsSwitchedOn } = await withExistingInstallation(async (ctx) => ({
    passwordsSwitchedOn: !(await readRules(ctx)).passwords,
    link: await resetAdmin(ctx, email),
  }));
  const note = passwordsSwitchedOn ? "Passwords were switched off, and are now on again for everyone.\n" : "";
  report(
    options,
    { link, passwordsSwitchedOn },
    `${note}${email} is an admin, and can choose a password with this link, which works once:\n  ${link}`,
  );
}
