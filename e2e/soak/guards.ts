// A test that cannot fail shows nothing. Each entry takes one guard out of a copy of the build; the product has no switch.
import assert from "node:assert/strict";
import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import path from "node:path";
import { ROOT } from "../support/processes";
import type { FindingKind } from "./findings";
import type { TrialName } from "./stalls/trials";

interface Guard {
  removal: string;
  /** The soak must find at least one of these. */
  shows: FindingKind[];
  /** The one fault that shows it, where the next fault of a mixed run could hide it. */
  trial?: TrialName;
  patches: [RegExp, string][];
}

export const GUARDS = {
  "commit-first": {
    removal: "Intake acknowledges before the commit.",
    shows: ["lost"],
    patches: [[/await (storeOf\d*\(ctx\)\(item\))/, "($1.catch(() => {}), {})"]],
  },
  "durable-commit": {
    removal: "A commit does not wait for the disk.",
    shows: ["lost"],
    patches: [[/application_name: "quittance"(?=, \.\.\.)/, '$&, synchronous_commit: "off"']],
  },
  "payment-lock": {
    removal: "Two workers may change one payment at once.",
    shows: ["lost", "doubled", "wrong"],
    patches: [
      [/await lockRecords\(tx\.db, asked\);/, ""],
      [/(arrayOf\(paymentIds, "uuid"\)\}\) order by id) for no key update/, "$1"],
    ],
  },
  "message-order": {
    removal: "A message need not wait for the one before it.",
    shows: ["out of order"],
    patches: [
      [/candidates\.filter\(\(\{ leads \}\) => !leads\)/, "[]"],
      [/leads && !busySubjects\.has\(subjectId\)/, "true"],
    ],
  },
  "debit-key": {
    removal: "A debit's idempotency key is ignored.",
    shows: ["doubled"],
    patches: [[/keyed\(actor, input\.idempotencyKey(?=, \[kind,)/, "$& + Math.random()"]],
  },
  "charge-once": {
    removal: "A top-up is sent with no look-up and no idempotency key.",
    shows: ["doubled"],
    patches: [
      [/await calls\d*\.lookUp\(topUp\d*, await lookBackTo\(attempt\d*\)\)/, "[]"],
      [/(paymentIntents\.create\(sent), \{ idempotencyKey: id\d* \}/, "$1"],
    ],
  },
  "silence-watchdog": {
    removal: "A connection that has gone silent is waited for.",
    shows: ["stalled"],
    trial: "silence",
    patches: [[/setInterval\(tick\d*, TICK_MS\d*\)\.unref\(\);/, ""]],
  },
  "frozen-sessions": {
    removal: "A frozen process's transaction is left to Postgres's own timeouts.",
    shows: ["stalled"],
    trial: "frozen-worker",
    patches: [[/then pg_terminate_backend\(pid\)/, "then false"]],
  },
} satisfies Record<string, Guard>;

export type GuardName = keyof typeof GUARDS;

/** Makes the copy inside `folder`, and gives the command that runs it. */
export function copyWithoutGuard(name: GuardName, folder: string): string[] {
  const copy = path.join(folder, "build");
  mkdirSync(copy);
  for (const own of ["bin", "dist", "package.json", "next.config.js"])
    cpSync(path.join(ROOT, own), path.join(copy, own), { recursive: true });
  for (const shared of ["node_modules", ".next", "db"]) symlinkSync(path.join(ROOT, shared), path.join(copy, shared));

  const files = readdirSync(path.join(copy, "dist"))
    .filter((file) => file.endsWith(".js"))
    .map((file) => path.join(copy, "dist", file));
  for (const [pattern, replacement] of GUARDS[name].patches as Guard["patches"]) {
    const matching = files.filter((file) => pattern.test(readFileSync(file, "utf8")));
    assert.equal(matching.length, 1, `The build has changed: bring ${pattern} in e2e/soak/guards.ts up to date.`);
    writeFileSync(matching[0], readFileSync(matching[0], "utf8").replace(pattern, replacement));
  }
  return [process.execPath, path.join(copy, "bin/quittance.mjs")];
}
