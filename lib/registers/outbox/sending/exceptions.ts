import type { Endpoint } from "@/db/schema/outbox";
import type { ExceptionDraft } from "@/lib/registers/exceptions/raise";
import { isAboutPayment } from "../message-id";
import type { Outgoing } from "./pick";

/** A channel has one exception for all its messages, since each exception sends it another. */
export const undeliveredKey = (endpoint: Endpoint, messageId: string): string =>
  `undelivered:${endpoint.kind === "webhook" ? messageId : endpoint.id}`;

export const goneKey = (endpoint: Endpoint): string => `endpoint-gone:${endpoint.id}`;

/** A provider's notification that is about no payment is its own subject. */
const hasPayment = ({ type, subjectId, notificationId }: Outgoing): boolean =>
  notificationId ? subjectId !== notificationId : isAboutPayment(type);

export const undelivered = (endpoint: Endpoint, message: Outgoing, failure: string): ExceptionDraft => ({
  key: undeliveredKey(endpoint, message.id),
  kind: "message_undelivered",
  cause: `${endpoint.name} did not acknowledge ${message.type} in ${message.attempts + 1} attempts. ${failure}`,
  fault: `${endpoint.name} did not acknowledge`,
  ownerId: message.ownerId ?? endpoint.ownerId,
  paymentId: hasPayment(message) ? message.subjectId : undefined,
  link: endpoint.kind === "webhook" ? `/messages/${message.id}` : "/settings/alerts",
});

/** The message stays delivered, but whoever replayed it wanted the app to have it again. */
export const replayFailed = (endpoint: Endpoint, message: Outgoing, failure: string): ExceptionDraft => ({
  ...undelivered(endpoint, message, failure),
  cause: `${endpoint.name} did not acknowledge a replay of ${message.type}, which it had acknowledged before. ${failure}`,
  fault: `${endpoint.name} did not acknowledge a replay`,
});

export const gone = (endpoint: Endpoint): ExceptionDraft => ({
  key: goneKey(endpoint),
  kind: "endpoint_gone",
  cause: `${endpoint.name} answers 410 Gone. Correct its address, or remove it. Its messages are kept and retried.`,
  ownerId: endpoint.ownerId,
  link: endpoint.kind === "webhook" ? `/endpoints/${endpoint.id}` : "/settings/alerts",
});
