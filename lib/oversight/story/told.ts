// Whether the user's own app knows.
import type { Telling } from "@/lib/books/telling/matters";
import { groupBy } from "@/lib/kernel/grouping";
import type { MessageView } from "@/lib/registers/outbox/messages/view";
import { notBefore, type LineMaker, type StoryLine, type Subject } from "./line";

const OF_PAYMENT: Record<string, string> = {
  "payment.pending": "that it was started",
  "payment.authorized": "that it is authorised",
  "payment.paid": "that it was paid",
  "payment.failed": "that it failed",
  "payment.canceled": "that it was called off",
  "payment.expired": "that it expired",
  "payment.refunded": "of the refund",
  "payment.disputed": "of the dispute",
};

function newsOf({ type, subject }: Telling): string {
  if (subject.kind === "invoice") return `that invoice ${subject.reference} is paid`;
  return subject.kind === "wallet"
    ? `that the wallet ${subject.reference} was credited`
    : (OF_PAYMENT[type] ?? `of ${type}`);
}

const HELD: Record<NonNullable<MessageView["heldBy"]>, string> = {
  endpoint_paused: "The endpoint is paused.",
  outbox_paused: "All sending is paused.",
  endpoint_down: "The endpoint is down.",
  endpoint_removed: "The endpoint was removed.",
};

const MADE_UP = {
  received: undefined,
  fetched: "Its notification was lost, and was fetched from the provider.",
  composed: "Its notification was lost, so Quittance wrote one in the provider's form.",
};

function whyNotYet({ heldBy, behind, attempts, lastFailure, state }: MessageView): string {
  const tried = lastFailure && `Attempt ${attempts} failed: ${lastFailure.replace(/\.$/, "")}.`;
  const next = state === "undelivered" ? "It is sent again only if someone replays it." : "It is sent again by itself.";
  const reasons = [heldBy && HELD[heldBy], behind && `It waits behind ${behind.type}.`, tried, tried && next];
  return reasons.filter(Boolean).join(" ") || "It is about to be sent.";
}

/** When what the message tells of was booked. */
function causeOf({ payment, transfers }: Subject, { type }: Telling): Date {
  const kind = type === "payment.refunded" ? "refund" : type === "payment.disputed" ? "dispute" : "payment";
  const cause = transfers.findLast((transfer) => transfer.kind === kind);
  return cause
    ? notBefore(cause.recordedAt, cause.belongsAt ?? cause.effectiveAt)
    : notBefore(payment.updatedAt, payment.createdAt);
}

function lostLine(telling: Telling, at: Date): StoryLine {
  const { endpoint, state, cause } = telling;
  const isFinal = state === "never_sent";
  const why = cause ?? "No notification came, so Quittance is making up for it.";
  return {
    kind: "not_told",
    at,
    text: `${endpoint.name} ${isFinal ? "was not told" : "has not yet been told"} ${newsOf(telling)}.`,
    detail: isFinal ? `${why} Update the order in your app yourself.` : why,
    tone: "warning",
    page: `/endpoints/${endpoint.id}`,
  };
}

function lineOf(subject: Subject, telling: Telling): StoryLine {
  const { endpoint, type, state, message } = telling;
  const [news, cause] = [newsOf(telling), causeOf(subject, telling)];
  if (!message && endpoint.format === "provider") return lostLine(telling, cause);
  if (!message) {
    const isLater = endpoint.createdAt > cause;
    return {
      kind: "not_told",
      at: cause,
      text: `${endpoint.name} was never told ${news}.`,
      detail: isLater ? "The endpoint was added later." : `No ${type} was written for this endpoint.`,
      tone: "warning",
      page: `/endpoints/${endpoint.id}`,
      unsent: { endpointId: endpoint.id, endpoint: endpoint.name, type, subjectId: telling.subject.id },
    };
  }
  const about = { messageId: message.id, page: `/messages/${message.id}` };
  const at = notBefore(message.lastAttemptAt ?? message.createdAt, cause);
  if (state === "delivered")
    return {
      ...about,
      kind: "told",
      at,
      text: `${endpoint.name} was told ${news}, and acknowledged it.`,
      detail: MADE_UP[message.origin ?? "received"],
      tone: "success",
    };
  const isLost = state === "undelivered";
  return {
    ...about,
    kind: "not_told",
    at,
    text: `${endpoint.name} ${isLost ? "could not be told" : "has not yet been told"} ${news}.`,
    detail: whyNotYet(message),
    tone: isLost ? "danger" : state === "queued" && !message.heldBy ? "info" : "warning",
  };
}

const NOT_PASSED = "No notification that says so was passed through. The provider may have sent it there directly.";

/** An endpoint that takes some of what matters has chosen that. One that takes none of it knows nothing. */
export const told: LineMaker = (subject) =>
  [...groupBy(subject.tellings, ({ endpoint }) => endpoint.id).values()].flatMap((tellings) => {
    const taken = tellings.filter(({ state }) => state !== "not_taken");
    if (taken.length > 0) return taken.map((telling) => lineOf(subject, telling));
    return tellings.slice(0, 1).map((telling) => ({
      kind: "not_told",
      at: causeOf(subject, telling),
      text: `${telling.endpoint.name} is not told ${newsOf(telling)}.`,
      detail: telling.endpoint.format === "provider" ? NOT_PASSED : `It does not take ${telling.type}.`,
      tone: "neutral" as const,
      page: `/endpoints/${telling.endpoint.id}`,
    }));
  });

export function toldInBrief(tellings: Telling[]): string {
  const named = (...states: Telling["state"][]) => {
    const names = tellings.flatMap(({ state, endpoint }) => (states.includes(state) ? endpoint.name : []));
    return new Intl.ListFormat("en-GB").format(new Set(names));
  };
  const [lacking, waiting, knowing] = [
    named("undelivered", "never_sent"),
    named("queued", "retrying"),
    named("delivered"),
  ];
  if (lacking) return `Your app has not been told everything: a message did not reach ${lacking}.`;
  if (waiting) return `Your app has not been told everything yet: a message is waiting for ${waiting}.`;
  return knowing ? "Your app has been told." : "Your app has not been told from here: no endpoint takes this news.";
}
