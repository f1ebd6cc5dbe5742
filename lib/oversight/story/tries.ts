// What the customer did, and what the provider made of it.
import type { DetailFact, StatusFact } from "@/db/formats/facts";
import type { PaymentStatus } from "@/db/schema/payments";
import { showPayment } from "@/lib/books/payments/view";
import { spellFailure, spellMethod } from "@/lib/books/payments/wording";
import { may } from "@/lib/kernel/access";
import { SECOND_MS } from "@/lib/kernel/durations";
import { groupBy } from "@/lib/kernel/grouping";
import { spellAmount } from "@/lib/kernel/money/amount";
import { saidBy, type LineMaker, type Said, type StoryLine, type Subject } from "./line";

const earliest = (facts: Said[]): Date => new Date(facts.reduce((first, { at }) => Math.min(first, at), Infinity));

const failuresIn = (facts: Said[]) =>
  facts.filter((fact): fact is Said<DetailFact> => fact.kind === "detail" && fact.failure !== undefined);

export const declines: LineMaker = ({ facts, role }) => {
  const tries = groupBy(
    failuresIn(facts),
    ({ failure, method }) => failure?.tryId ?? JSON.stringify([failure, method]),
  );
  return [...tries.values()].map((reports) => {
    const method = reports.find((report) => report.method)?.method;
    const shown = method && { ...method, last4: may(role, "read_customers") ? method.last4 : undefined };
    const reasons = reports.map(({ failure = {} }) => spellFailure(failure));
    return {
      kind: "declined",
      at: earliest(reports),
      text: `Tried${shown ? ` by ${spellMethod(shown)}` : ""} and declined: ${reasons.sort((a, b) => b.length - a.length)[0]}`,
      tone: "neutral",
      notificationIds: saidBy(reports),
    };
  });
};

const UNPAID: Record<Exclude<PaymentStatus, "paid">, string> = {
  pending: "Started.",
  authorized: "Authorised: the money is reserved, and not yet taken.",
  failed: "Failed. The provider gave no reason.",
  canceled: "Called off.",
  expired: "Expired before it was paid.",
};

function paidLine({ payment, source, role, facts }: Subject): StoryLine[] {
  if (!payment.paidAt) return [];
  const { method, currency } = showPayment(payment, source, role);
  const { received, amount } = payment;
  const evidence = facts.filter((fact) => (fact.kind === "status" ? fact.status === "paid" : fact.kind === "capture"));
  return [
    {
      kind: "paid",
      at: payment.paidAt,
      text: `Paid ${spellAmount(received, currency)}${method ? ` by ${spellMethod(method)}` : ""}.`,
      detail: received === amount ? undefined : `${spellAmount(amount, currency)} was asked for.`,
      tone: "success",
      notificationIds: saidBy(evidence),
    },
  ];
}

export const statuses: LineMaker = (subject) => {
  const { payment, facts } = subject;
  const stated = facts.filter((fact): fact is Said<StatusFact> => fact.kind === "status");
  const hasReasons = failuresIn(facts).length > 0;
  const unpaid = [...groupBy(stated, ({ status }) => status)].flatMap(([status, reports]): StoryLine[] => {
    if (status === "paid" || (status === "failed" && hasReasons)) return [];
    const at = status === "pending" ? payment.createdAt : earliest(reports);
    const isNow = status === payment.status;
    // What came with the money or after it is only a formality, or stale news.
    if (status !== "pending" && payment.paidAt && at.getTime() > payment.paidAt.getTime() - SECOND_MS) return [];
    const text =
      isNow && status === "pending" ? "Started. The provider has not said that it was paid." : UNPAID[status];
    const waits = isNow && (status === "pending" || status === "authorized");
    return [{ kind: status, at, text, tone: waits ? "info" : "neutral", notificationIds: saidBy(reports) }];
  });
  return [...unpaid, ...paidLine(subject)];
};
