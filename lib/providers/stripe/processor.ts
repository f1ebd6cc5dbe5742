// Top-ups as off-session PaymentIntents.
import type Stripe from "stripe";
import { toMicros } from "@/db/micros";
import { DAY_MS, SECOND_MS } from "@/lib/kernel/durations";
import { greatest } from "@/lib/kernel/money/amount";
import {
  KeyRefused,
  RateLimited,
  roundUp,
  type Charge,
  type Processor,
  type ProcessorCalls,
} from "../contract/processor";
import { ApiFailure, type ApiAccess } from "../contract/records";
import { stripeClient } from "./client";
import { declineOf, type Fault } from "./declines";
import { readStripeObject } from "./read";
import { stripeSettings } from "./settings";
import { TOP_UP_METADATA_KEY } from "./top-up-key";
import { stripeStep, toStripeUnits } from "./units";

const TIMEOUT_MS = 20 * SECOND_MS;
const MAX_LISTED = 1000;

/** The least that Stripe charges, in the settlement currencies where that is more than 0.50. */
const MINIMUMS: Record<string, string> = {
  AED: "2",
  BGN: "1",
  CZK: "15",
  DKK: "2.5",
  HKD: "4",
  HUF: "175",
  JPY: "50",
  KRW: "50",
  MXN: "10",
  MYR: "2",
  NOK: "3",
  PLN: "2",
  RON: "2",
  SEK: "3",
  THB: "10",
};

function stateOf({ status }: Stripe.PaymentIntent): Charge["state"] {
  if (status === "succeeded" || status === "canceled") return status === "succeeded" ? "succeeded" : "canceled";
  return ["requires_payment_method", "requires_confirmation", "requires_action"].includes(status)
    ? "failed"
    : "processing";
}

function connect(access: ApiAccess, timeoutMs: number): ProcessorCalls {
  const settings = stripeSettings.parse(access.settings);
  const otherMode = access.mode === "live" ? "test" : "live";
  // Test money would credit a live wallet, or a test wallet would charge a real card.
  const wrongMode = () => new KeyRefused(`The source is ${access.mode}, but its API key is a ${otherMode} key.`);
  if (access.key.includes(`_${otherMode}_`)) throw wrongMode();

  /** Stripe quotes a part of a wrong key in its error, which must not be stored. */
  async function call<T>(work: (stripe: Stripe) => Promise<T>): Promise<T> {
    const stripe = await stripeClient(access, timeoutMs);
    try {
      return await work(stripe);
    } catch (error) {
      if (!(error instanceof stripe.errors.StripeError)) throw error;
      const status = error.statusCode;
      if (status === 401 || status === 403) {
        const cause = status === 401 ? "it is not valid, or has expired" : "it may not make and read PaymentIntents";
        throw new KeyRefused(`Stripe refused the source's API key (${status}): ${cause}.`);
      }
      if (status === 429) throw new RateLimited(`Stripe answered 429. ${error.message}`);
      throw new ApiFailure(status ? `Stripe answered ${status}. ${error.message}` : error.message);
    }
  }

  function chargeOf(stripe: Stripe, intent: Stripe.PaymentIntent, fault?: Fault): Charge {
    if (intent.livemode === (otherMode === "live")) throw wrongMode();
    // The client secret would let a reader of the stored record confirm the payment.
    const record = { ...intent, client_secret: undefined };
    const apiVersion = String(stripe.getApiField("version"));
    const reading = readStripeObject(record, { at: access.now().getTime(), apiVersion, settings });
    const stated = fault ?? intent.last_payment_error;
    return {
      externalId: intent.id,
      key: intent.metadata[TOP_UP_METADATA_KEY] ?? "",
      state: stateOf(intent),
      createdAt: new Date(intent.created * SECOND_MS),
      decline: stated ? declineOf(stated) : undefined,
      official: { recordId: intent.id, type: "record.payment_intent", record, reading },
    };
  }

  return {
    charge: ({ id, parameters }) =>
      call(async (stripe) => {
        try {
          const sent = parameters as Stripe.PaymentIntentCreateParams;
          return chargeOf(stripe, await stripe.paymentIntents.create(sent, { idempotencyKey: id }));
        } catch (error) {
          if (!(error instanceof stripe.errors.StripeError)) throw error;
          const saysNo = error.rawType === "card_error" || error.rawType === "invalid_request_error";
          if (!saysNo || ![400, 402, 404].includes(error.statusCode ?? 0)) throw error;
          if (["idempotency_key_in_use", "rate_limit", "lock_timeout"].includes(error.code ?? "")) throw error;
          if (error.payment_intent) return chargeOf(stripe, error.payment_intent, error);
          const decline = declineOf(error);
          return {
            refused: error.rawType === "card_error" || decline.ofAccount ? decline : { ...decline, permanent: true },
          };
        }
      }),

    // A list is up to date at once, which Stripe's search is not.
    lookUp: ({ id, walletId, customer, externalId, sends, parameters }, since) =>
      call(async (stripe) => {
        if (externalId) return [chargeOf(stripe, await stripe.paymentIntents.retrieve(externalId))];
        const intents = await stripe.paymentIntents
          .list({ customer, created: { gte: Math.floor(since.getTime() / SECOND_MS) }, limit: 100 })
          .autoPagingToArray({ limit: MAX_LISTED })
          .catch((error: unknown) => {
            // A customer that does not exist has no charges; sending the top-up then gets the refusal that ends it.
            // After a call it proves nothing, since the API key may be another account's by now.
            if (sends === 0 && error instanceof stripe.errors.StripeError && error.code === "resource_missing")
              return [];
            throw error;
          });
        const sent = (parameters as { metadata?: Stripe.Metadata }).metadata;
        const names: unknown[] = [walletId, sent?.[settings.walletKey] ?? walletId];
        return intents
          .filter(
            ({ metadata }) => metadata[TOP_UP_METADATA_KEY] === id || names.includes(metadata[settings.walletKey]),
          )
          .map((intent) => chargeOf(stripe, intent));
      }),

    cancel: (_, { externalId }) =>
      call(async (stripe) => {
        const intent = await stripe.paymentIntents.cancel(externalId).catch((error: unknown) => {
          if (error instanceof stripe.errors.StripeError && error.code === "payment_intent_unexpected_state")
            return stripe.paymentIntents.retrieve(externalId);
          throw error;
        });
        return chargeOf(stripe, intent);
      }),
  };
}

export const stripeProcessor: Processor & { timeoutMs: number } = {
  keyLifeMs: DAY_MS,
  timeoutMs: TIMEOUT_MS,
  chargeable: (amount, currency) =>
    roundUp(greatest(amount, toMicros(MINIMUMS[currency] ?? "0.5")), stripeStep(currency)),
  parameters: (order, settings): Stripe.PaymentIntentCreateParams => ({
    amount: Number(toStripeUnits(order.amount, order.currency)),
    currency: order.currency.toLowerCase(),
    customer: order.customer,
    payment_method: order.paymentMethod,
    confirm: true,
    off_session: true,
    description: "Automatic top-up",
    // By its reference the money finds the wallet even if a restored backup has lost the top-up, or the wallet itself.
    metadata: { [TOP_UP_METADATA_KEY]: order.id, [stripeSettings.parse(settings).walletKey]: order.walletReference },
  }),
  connect: (access) => connect(access, stripeProcessor.timeoutMs),
};
