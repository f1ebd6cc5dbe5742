import type { Exchange } from "./client";
import type { Played } from "./play";

function spell({ method, path, body, status, text }: Exchange): string {
  const given = JSON.stringify({
    ...body,
    reason: undefined,
    evidence: undefined,
    mapping: undefined,
    settings: undefined,
  });
  const reply = JSON.parse(text) as { message?: string; summary?: unknown };
  const said = reply.message ?? (typeof reply.summary === "string" ? reply.summary : "");
  return `    ${method} ${path} ${given === "{}" ? "" : `${given} `}-> ${status} ${said}`;
}

/** A failing history, as its truth, its steps with the calls that they made, and what was wrong at the end. */
export function describe({ history, world, findings }: Played): string {
  const { provider, payments, movements, invoices, wallets } = history.truth;
  const lines = world.trace.flatMap((line) => {
    if (typeof line === "string") return line.startsWith("tick") ? `  ${line}` : `    ${line}`;
    return line.method === "GET" || line.path === "/sources" ? [] : spell(line);
  });
  return [
    `Seed ${history.seed}, with the provider ${provider}. Amounts in the truth and the steps are in cents.`,
    ...[...payments, ...movements, ...invoices, ...wallets].map((record) => `  ${JSON.stringify(record)}`),
    ...lines,
    ...findings.map(({ kind, detail }) => `  FOUND ${kind}: ${detail}`),
  ]
    .join("\n")
    .replace(/[\da-f]{8}-[\da-f-]{23}([\da-f]{4})/g, "#$1");
}
