// Each command loads its code when it is run, so that a short one does not wait for the server's.
import { Argument, Command, CommanderError, Option } from "commander";
import { errorMessage } from "@/lib/kernel/log";
import { SCENARIOS, type Scenario } from "@/lib/oversight/samples/scenario-names";
import { description, version } from "@/package.json";
import { instant, localUrl } from "./arguments";
import type { CheckStripeOptions } from "./check-stripe";
import { EXIT, UsageError } from "./exit-codes";
import type { ExportOptions } from "./export";
import type { ListenOptions } from "./listen";
import type { OutputOptions } from "./output";
import type { AnswerOptions, ReconcileOptions } from "./reconcile";
import type { ReplayOptions } from "./replay";
import type { SendOptions } from "./send";

const program = new Command("quittance").description(description).version(version).exitOverride();

program
  .command("start")
  .description("serve intake, the API and the dashboard, and run a worker")
  .action(async () => (await import("./start")).start());

program
  .command("worker")
  .description("run a worker only")
  .action(async () => (await import("./worker")).work());

program
  .command("demo")
  .description("run on throwaway data, with weeks of history and simulated providers")
  .action(async () => (await import("./demo")).demo());

/** A command that ends with a result. */
const task = (usage: string, summary: string) =>
  program.command(usage).description(summary).option("--json", "print the result as JSON");

program.commandsGroup("Through the API, with QUITTANCE_URL and QUITTANCE_API_KEY:");

task("send <source>", "send signed sample traffic, or one payment's scenario, to a test source")
  .addArgument(new Argument("[scenario]", "what happens to the payment").choices(SCENARIOS))
  .option("--reference <text>", "the payment's reference, such as an order in your app")
  .action(async (source: string, scenario: Scenario | undefined, options: SendOptions) =>
    (await import("./send")).send(source, scenario, options),
  );

program
  .command("listen <source>")
  .description("forward a test source's messages to this machine, until stopped")
  .requiredOption("--forward-to <url>", "a port with a path, such as 4242/webhook, or a URL", localUrl)
  .addOption(
    new Option("--format <format>", "Quittance's messages, or the provider's own notifications")
      .choices(["quittance", "provider"])
      .default("quittance"),
  )
  .option("--types <types...>", "only these types")
  .option("--any-2xx", "take any 2xx reply as an acknowledgement")
  .action(async (source: string, options: ListenOptions) => (await import("./listen")).listen(source, options));

task("replay [ids...]", "process notifications again, by id or by filter")
  .option("--source <slug>", "only this source's")
  .option("--state <state>", "only those in this state, such as exception")
  .option("--type <type>", "only those of this event type")
  .option("--from <time>", "received at or after this", instant)
  .option("--to <time>", "received before this", instant)
  .option("--reason <text>", "why, for the audit log")
  .option("--owner <id>", "who gets the exceptions of those that fail; the key's holder if absent")
  .option("--preview", "say what would change, and change nothing")
  .action(async (ids: string[], options: ReplayOptions) => (await import("./replay")).replay(ids, options));

task("reconcile <source>", "compare a range with the provider's API, or with a statement")
  .requiredOption("--from <day>", "a day in the company's time zone, or a time with its zone")
  .requiredOption("--to <day>", "likewise, and excluded")
  .option("--file <file>", "a CSV or xlsx statement to read instead of the API")
  .action(async (source: string, options: ReconcileOptions) =>
    (await import("./reconcile")).reconcile(source, options),
  );

task("answer <reconciliation>", "answer a reconciliation that disagrees almost everywhere, or show what it found")
  .addOption(new Option("--confirm <digest>", "let it raise its gaps").conflicts(["discard", "again", "mapping"]))
  .addOption(new Option("--discard", "drop it").conflicts(["again", "mapping"]))
  .option("--again", "pull the records or read the file again")
  .option("--mapping <file>", "read the file again, with the mapping in this JSON file")
  .option("--reason <text>", "why it is confirmed or discarded, for the audit log")
  .action(async (id: string, options: AnswerOptions) => (await import("./reconcile")).answer(id, options));

task("export <list> [filters...]", "write a list as CSV, or a closed month's pack; filters are name=value")
  .option("--out <file>", "where to write it; standard output if absent")
  .action(async (list: string, filters: string[], options: ExportOptions) =>
    (await import("./export")).exportList(list, filters, options),
  );

program.commandsGroup("On the server, with its settings:");

task("verify", "check that the books are whole, while Quittance runs")
  .option("--changes", "only what has changed since the last run, as the daily run does")
  .action(async (options: OutputOptions & { changes?: boolean }) => (await import("./verify")).verifyBooks(options));

task("drill [names...]", "repeat, crash and replay on a scratch database, and print a report").action(
  async (names: string[], options: OutputOptions) => (await import("./drill")).drill(names, options),
);

task("check-stripe", "try top-ups, events and a pull against the Stripe test account of STRIPE_API_KEY")
  .option("--api-url <url>", "another address for Stripe's API, such as a proxy's")
  .action(async (options: CheckStripeOptions) => (await import("./check-stripe")).checkStripe(options));

task("reset-admin <email>", "make a person an admin, and print a link that sets their password").action(
  async (email: string, options: OutputOptions) => (await import("./reset-admin")).reset(email, options),
);

task("accept-clock", "after the database's clock has jumped: say that it is right, and go by it").action(
  async (options: OutputOptions) => (await import("./accept-clock")).accept(options),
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
    process.exitCode = error instanceof UsageError ? EXIT.usage : EXIT.failed;
  }
}
