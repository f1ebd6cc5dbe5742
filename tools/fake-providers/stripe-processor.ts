// A stateful stand-in for Stripe's PaymentIntents, with Stripe's rules for idempotency keys.
import type { IncomingMessage, RequestListener } from "node:http";
import { text } from "node:stream/consumers";
import { DAY_MS } from "@/lib/kernel/durations";
import { randomHex } from "@/lib/providers/sampling/notification";
import { secondsOf } from "@/lib/providers/toolkit/times";
import { stripeEvent } from "@/lib/providers/stripe/samples";
import { stripePayment } from "@/lib/providers/stripe/sample-objects";

/**
 * What becomes of a charge. With `dropped`, `hang` and `error500` the card is charged, but the caller is not told.
 * With `lost` the request never arrives, and `invalid` is refused before it is begun.
 * `not_activated` is how an account that may not yet take live payments refuses every charge.
 */
export type ChargeOutcome =
  "succeeded" | "processing" | "declined" | "dropped" | "hang" | "error500" | "lost" | "invalid" | "not_activated";

export interface Intent {
  id: string;
  status: string;
  amount: number;
  amount_received: number;
  created: number;
  customer: string;
  metadata: Record<string, string>;
  last_payment_error: object | null;
}

export interface ProcessorCall {
  kind: "charge" | "list" | "retrieve" | "cancel";
  key: string | undefined;
  body: string;
}

type Reply = readonly [status: number, body: object] | "drop" | "hang";

const failure = (status: number, type: string, fields?: object): Reply => [status, { error: { type, ...fields } }];
const invalid = (status: number, code: string, message: string) =>
  failure(status, "invalid_request_error", { code, message });

export function fakeStripeProcessor({ now = () => new Date(), apiKey = "sk_live_sample" } = {}) {
  const intents: Intent[] = [];
  const calls: ProcessorCall[] = [];
  const keys = new Map<string, { body: string; atMs: number; reply?: Reply }>();
  /** Change these at any time. */
  const controls = {
    outcome: "succeeded" as ChargeOutcome,
    declineCode: "insufficient_funds",
    /** Calls of these kinds get a 503 and do nothing. */
    down: [] as ProcessorCall["kind"][],
    /** Awaited before a call is carried out, and after a charge is made but before its reply. */
    beforeCall: (_call: ProcessorCall): unknown => undefined,
    afterCharge: (_intent: Intent): unknown => undefined,
  };

  function succeed(intent: Intent): Intent {
    return Object.assign(intent, { status: "succeeded", amount_received: intent.amount, last_payment_error: null });
  }

  function fail(intent: Intent): Intent {
    const error = {
      type: "card_error",
      code: "card_declined",
      decline_code: controls.declineCode,
      message: "Your card was declined.",
    };
    return Object.assign(intent, { status: "requires_payment_method", last_payment_error: error });
  }

  function makeIntent(form: URLSearchParams): Intent {
    const metadata = Object.fromEntries(
      [...form].flatMap(([name, value]) => (name.startsWith("metadata[") ? [[name.slice(9, -1), value]] : [])),
    ) as Record<string, string>;
    const payment = stripePayment(Number(form.get("amount")), form.get("currency") ?? "", { metadata });
    const payer = { customer: form.get("customer") ?? "", payment_method: form.get("payment_method") };
    const own = {
      created: secondsOf(now()),
      client_secret: `${payment.id}_secret_${randomHex(12)}`,
      last_payment_error: null,
    };
    return { ...payment.intent("processing"), ...payer, ...own };
  }

  async function charge({ key = randomHex(16), body }: ProcessorCall): Promise<Reply> {
    const { outcome } = controls;
    if (outcome === "lost") return "drop";
    if (outcome === "invalid") return invalid(400, "resource_missing", "No such PaymentMethod.");
    if (outcome === "not_activated") return invalid(400, "testmode_charges_only", "The account is not activated.");
    const untold = outcome === "dropped" ? "drop" : outcome === "hang" ? "hang" : undefined;
    const earlier = keys.get(key);
    if (earlier && now().getTime() - earlier.atMs < DAY_MS) {
      if (earlier.body !== body)
        return failure(400, "idempotency_error", { message: "The key was used with other parameters." });
      return (
        untold ?? earlier.reply ?? invalid(409, "idempotency_key_in_use", "A request with this key is in progress.")
      );
    }
    const record: { body: string; atMs: number; reply?: Reply } = { body, atMs: now().getTime() };
    keys.set(key, record);
    const intent = makeIntent(new URLSearchParams(body));
    intents.push(intent);
    if (outcome === "declined") fail(intent);
    else if (outcome !== "processing") succeed(intent);
    const made = { ...intent };
    await controls.afterCharge(intent);
    if (outcome === "error500") record.reply = failure(500, "api_error", { message: "Something went wrong." });
    else if (outcome === "declined")
      record.reply = [402, { error: { ...made.last_payment_error, payment_intent: made } }];
    else record.reply = [200, made];
    return untold ?? record.reply;
  }

  function list(query: URLSearchParams): Reply {
    const customer = query.get("customer");
    const matching = intents
      .filter(
        (intent) => (!customer || intent.customer === customer) && intent.created >= Number(query.get("created[gte]")),
      )
      .toReversed();
    const start = matching.findIndex(({ id }) => id === query.get("starting_after")) + 1;
    const end = start + Number(query.get("limit") ?? 10);
    return [200, { object: "list", data: matching.slice(start, end), has_more: end < matching.length }];
  }

  function cancel(intent: Intent): Reply {
    if (intent.status === "succeeded" || intent.status === "canceled")
      return invalid(400, "payment_intent_unexpected_state", `This PaymentIntent has a status of ${intent.status}.`);
    return [200, Object.assign(intent, { status: "canceled", last_payment_error: null })];
  }

  async function answer(request: IncomingMessage): Promise<Reply> {
    const url = new URL(request.url ?? "/", "http://127.0.0.1");
    const [, , resource, id, action] = url.pathname.split("/");
    if (request.headers.authorization !== `Bearer ${apiKey}`) return failure(401, "invalid_request_error");
    if (resource !== "payment_intents") return invalid(404, "resource_missing", "Unrecognized request URL.");
    const kind = action === "cancel" ? "cancel" : id ? "retrieve" : request.method === "POST" ? "charge" : "list";
    const call: ProcessorCall = {
      kind,
      key: request.headersDistinct["idempotency-key"]?.[0],
      body: await text(request),
    };
    calls.push(call);
    await controls.beforeCall(call);
    if (controls.down.includes(kind)) return failure(503, "api_error", { message: "Unavailable." });
    if (kind === "charge") return charge(call);
    if (kind === "list") return list(url.searchParams);
    const intent = intents.find((known) => known.id === id);
    if (!intent) return invalid(404, "resource_missing", "No such payment_intent.");
    return kind === "cancel" ? cancel(intent) : [200, intent];
  }

  const listener: RequestListener = (request, response) => {
    answer(request).then(
      (reply) => {
        if (reply === "drop") response.destroy();
        else if (reply !== "hang")
          response.writeHead(reply[0], { "content-type": "application/json" }).end(JSON.stringify(reply[1]));
      },
      () => response.destroy(),
    );
  };

  const EVENTS: Record<string, string> = { requires_payment_method: "payment_failed" };

  return {
    listener,
    apiKey,
    intents,
    calls,
    controls,
    succeed,
    fail,
    /** The notification that Stripe sends for the intent as it now is. */
    eventOf: (intent: Intent, { livemode = true } = {}) =>
      stripeEvent(`payment_intent.${EVENTS[intent.status] ?? intent.status}`, { ...intent }, { livemode }),
  };
}
