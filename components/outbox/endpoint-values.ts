// What an endpoint's form holds, and how that becomes an operation's input.
import type { FormValues } from "@/components/ui/form/values";
import { DEFAULT_IN_FLIGHT } from "@/lib/registers/outbox/limits";
import type { Endpoint } from "./types";

export const ACK_RULES = ["exact", "any_2xx"] as const;
export const FORMATS = ["quittance", "provider"] as const;
export const FORMAT_LABELS = { quittance: "Quittance’s messages", provider: "The provider’s own notifications" };

export function ackLabel(format: string, ack: Endpoint["ack"]): string {
  if (ack === "any_2xx") return "Any 2xx";
  return format === "provider" ? "What the provider accepts" : "200 with the text OK, or an empty 202";
}

export function editableFields(endpoint: Endpoint) {
  const { url, name, ack, owner, sources, types, originals, borrowsSecret } = endpoint;
  const { strictOrder, rateLimit, maxInFlight } = endpoint;
  const pace = { strictOrder, rateLimit, maxInFlight };
  return { url, name, ack, ownerId: owner.id, sources, types, originals, ...pace, borrowsSecret };
}

/** `headers` stays text here, so that an edit takes it as one value. */
export function readEndpointFields(form: FormValues, { format, sources }: Pick<Endpoint, "format" | "sources">) {
  const isProvider = format === "provider";
  const typed = form.text("types").split(",");
  return {
    url: form.text("url"),
    name: form.optional("name"),
    ack: form.choice("ack", ACK_RULES),
    ownerId: form.text("ownerId"),
    sources: isProvider ? sources : form.all("sources"),
    types: isProvider ? typed.map((type) => type.trim()).filter(Boolean) : form.all("types"),
    originals: form.checked("originals"),
    strictOrder: form.checked("strictOrder"),
    rateLimit: form.number("rateLimit") ?? null,
    maxInFlight: form.number("maxInFlight") ?? DEFAULT_IN_FLIGHT,
    borrowsSecret: form.checked("borrowsSecret"),
    secret: form.optional("secret"),
    headers: form.optional("headers") ?? (form.checked("dropsHeaders") ? "\n" : undefined),
  };
}

function parseHeaders(text: string): Record<string, string> {
  const lines = text.split("\n").filter((line) => line.trim());
  const pairs = lines.map((line, index) => {
    const [, name, value] = /^\s*([^:\s]+)\s*:(.*)$/s.exec(line) ?? [];
    if (!name || value === undefined) throw new Error(`headers: line ${index + 1} must be a name, a colon and a value`);
    return [name, value.trim()] as const;
  });
  const headers = Object.fromEntries(pairs);
  if (Object.keys(headers).length < pairs.length) throw new Error("headers: must not name a header twice");
  return headers;
}

export function toInput<Fields extends { headers?: string; secret?: string; borrowsSecret?: boolean }>(fields: Fields) {
  const { headers, secret, borrowsSecret, ...rest } = fields;
  return {
    ...rest,
    secret: borrowsSecret ? null : secret,
    headers: headers === undefined ? undefined : parseHeaders(headers),
  };
}
