import type { SimulatedObject } from "@/lib/providers/sampling/official";
import { simulatedApi, type ApiReply } from "./api-replies";

const MAX_PAGE_SIZE = 100;
const LINK_FILTERS = ["payment_intent", "charge", "source", "customer", "type", "payout"];

export const stripeError = (status: number, code?: string): ApiReply => ({
  status,
  body: { error: { type: status >= 500 ? "api_error" : "invalid_request_error", code, message: code ?? "It failed" } },
});

/** Stripe's lists, look-ups, `expand` and balance, over `objects` as they stand at each call. */
export function stripeApi(objects: SimulatedObject[], { key = "sk_live_sample" } = {}) {
  const livemode = key.includes("_live_");

  function expand(object: SimulatedObject, [field, ...rest]: string[]): SimulatedObject {
    if (!field) return object;
    const link = object[field];
    const linked = typeof link === "string" ? objects.find(({ id }) => id === link) : (link as SimulatedObject | null);
    return linked ? { ...object, [field]: expand({ livemode, ...linked }, rest) } : object;
  }

  function show(object: SimulatedObject, query: URLSearchParams, prefix = ""): SimulatedObject {
    const paths = [...query]
      .filter(([name]) => name.startsWith("expand["))
      .map(([, path]) => path.slice(prefix.length));
    return paths.reduce<SimulatedObject>((shown, path) => expand(shown, path.split(".")), { livemode, ...object });
  }

  function listPage(ofType: SimulatedObject[], query: URLSearchParams): ApiReply {
    const limit = Number(query.get("limit") ?? 10);
    if (limit < 1 || limit > MAX_PAGE_SIZE) return stripeError(400, "parameter_invalid_integer");
    const [from, to] = [Number(query.get("created[gte]") ?? 0), Number(query.get("created[lt]") ?? Infinity)];
    const rows = ofType
      .filter(({ created = 0 }) => created >= from && created < to)
      .filter((object) => LINK_FILTERS.every((name) => !query.has(name) || object[name] === query.get(name)))
      .sort((a, b) => (b.created ?? 0) - (a.created ?? 0));
    const start = rows.findIndex(({ id }) => id === query.get("starting_after")) + 1;
    const data = rows.slice(start, start + limit).map((object) => show(object, query, "data."));
    return { status: 200, body: { object: "list", data, has_more: start + limit < rows.length } };
  }

  return simulatedApi(({ pathname, searchParams }, { headers }) => {
    if (headers.authorization !== `Bearer ${key}`) return stripeError(401);
    const [, , resource, id] = pathname.replace("/radar/", "/radar.").split("/");
    if (resource === "balance") {
      const moves = objects.filter(
        ({ object, balance_type = "payments" }) => object === "balance_transaction" && balance_type === "payments",
      );
      const available = [...new Set(moves.map(({ currency }) => currency))].map((currency) => ({
        currency,
        amount: moves.reduce((sum, move) => sum + (move.currency === currency ? Number(move.net) : 0), 0),
      }));
      return { status: 200, body: { object: "balance", available, pending: [], livemode } };
    }
    const ofType = objects.filter(({ object }) => `${object}s` === resource);
    // Events are newest first within one second too.
    if (!id) return listPage(resource === "events" ? ofType.toReversed() : ofType, searchParams);
    const found = ofType.find((object) => object.id === id);
    return found ? { status: 200, body: show(found, searchParams) } : stripeError(404, "resource_missing");
  });
}
