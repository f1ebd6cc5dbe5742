// Each command loads its code when it is run, so that a short one does not wait for the server's.
import { Command, CommanderError } from "commander";
import { errorMessage } from "@/lib/log";
import { description, version } from "@/package.json";
import { instant } from "./arguments";
import { EXIT } from "./exit-codes";
import type { OutputOptions } from "./output";

const program = new Command("quittance").description(description).version(version).exitOverride();

program
  .command("start")
  .description("serve intake, the API and the dashboard, and run a worker")
  .action(async () => (await import("./start")).start());

program
  .command("worker")
  .description("run a worker only")
  .action(async () => (await import("./worker")).work());

/** A command that ends with a result. */
const task = (usage: string, summary: string) =>
  program.command(usage).description(summary).option("--json", "print the result as JSON");

task("reset-admin <email>", "make a person an admin, and print a link that sets their password").action(
  async (email: string, options: OutputOptions) => (await import("./reset-admin")).reset(email, options),
);

task("backup <file>", "write the database to a file, while Quittance runs").action(
  async (file: string, options: OutputOptions) => (await import("./backup")).backup(file, options),
);

task("restore <file>", "fill an empty database from a backup, with top-ups and the outbox paused")
  .option("--key-file <file>", "the backup's secret key, unless QUITTANCE_SECRET_KEY is set")
  .action(async (file: string, options: OutputOptions) => (await import("./restore")).restore(file, options));

task("restored", "after a restore by other means: pause top-ups and the outbox, and state the lost window")
  .requiredOption("--as-of <time>", "the time that the database was restored to", instant)
  .action(async (options: OutputOptions & { asOf: Date }) =>
    (await import("./restore")).noteRestore(options.asOf, options),
  );

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode && EXIT.usage;
  } else {
    console.error(errorMessage(error));
    process.exitCode = EXIT.failed;
  }
}
