import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { PROPOSAL_KINDS } from "./proposal-kinds";

test("every kind of proposal is registered, or it could be proposed and never approved", () => {
  const defined = readdirSync("lib", { recursive: true, encoding: "utf8" })
    .filter((file) => file.endsWith(".ts") && !file.endsWith(".test.ts"))
    .flatMap((file) =>
      [...readFileSync(`lib/${file}`, "utf8").matchAll(/proposalKind\(\{\s*name: "(\w+)"/g)].map(([, name]) => name),
    );
  expect(PROPOSAL_KINDS.map(({ name }) => name).sort()).toEqual(defined.sort());
});
