// Each command loads its code when it is run, so that a short one does not wait for the server's.
import { Command, CommanderError } from "commander";
import { errorMessage } from "@/lib/log";
import { description, version } from "@/package.json";
import { EXIT } from "./exit-codes";

const program = new Command("quittance").description(description).version(version).exitOverride();

program
  .command("start")
  .description("serve intake, the API and the dashboard, and run a worker")
  .action(async () => (await import("./start")).start());

program
  .command("worker")
  .description("run a worker only")
  .action(async () => (await import("./worker")).work());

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
