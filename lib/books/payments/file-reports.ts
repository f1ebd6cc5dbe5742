import type { Source } from "@/db/schema/sources";
import type { PaymentNews } from "@/lib/providers/contract/facts";
import type { Effects } from "@/lib/registers/effects/effects";
import { EXCEPTION_KINDS } from "@/lib/registers/exceptions/kinds";
import { casesDiffer, NO_CASES, type CaseFile } from "./cases";
import { isHistory, type PaymentChange } from "./change";
import { authorsAmong, isCrowded, type Filed } from "./crowd";
import type { Derived } from "./derive";
import type { Dossier, Dossiers } from "./dossiers";
import { revise, type Revision, type State } from "./revise";

export interface Report {
  notificationId: string;
  source: Source;
  news: PaymentNews;
  /** Where its facts were filed before, if it is processed again. */
  previousPaymentId: string | null;
}

export interface Verdict {
  paymentId: string;
  changed: boolean;
  /** It is about a refund, a dispute or a fee whose payment has not come. */
  waits: boolean;
}

export interface Filing {
  /** By notification. */
  verdicts: Map<string, Verdict>;
  changes: PaymentChange[];
  /** Of the payments that have or had a refund, a dispute or a fraud warning. */
  cases: CaseFile[];
  /** Notifications of earlier batches that wait no longer. */
  released: string[];
}

interface Progress extends State {
  first: Derived;
  notificationId?: string;
  effectiveAt?: Date;
}

const needsPayment = ({ facts }: PaymentNews): boolean =>
  facts.some(({ kind }) => kind !== "status" && kind !== "detail");

/** Only the batch's net change counts, so a problem that comes and goes within it bothers nobody. */
function reportProblems({ source, payment }: Dossier, { first, derived }: Progress, effects: Effects, now: Date): void {
  const keyOf = (kind: string) => `payment:${payment.id}:${kind}`;
  const isOverdue = ({ dueBy }: Derived) => dueBy !== null && dueBy <= now.getTime();
  if (isOverdue(first) && !isOverdue(derived))
    effects.healed.push({ key: keyOf("payment_overdue"), because: "News of its outcome came." });
  for (const { kind } of first.problems)
    if (!derived.problems.some((problem) => problem.kind === kind))
      effects.healed.push({ key: keyOf(kind), because: "Later news about the payment settled it." });
  if (payment.paidAt && isHistory(source, payment.paidAt)) return;
  for (const problem of derived.problems) {
    if (first.problems.some(({ cause }) => cause === problem.cause)) continue;
    const about = { sourceId: source.id, paymentId: payment.id, fault: EXCEPTION_KINDS[problem.kind].title };
    effects.raised.push({ ...problem, ...about, key: keyOf(problem.kind) });
  }
}

/** Files each report in turn and works out what it changes. It touches only the dossiers and `effects`. */
export function fileReports(dossiers: Dossiers, reports: Report[], effects: Effects, now: Date): Filing {
  const progress = new Map<Dossier, Progress>();
  const progressOf = (dossier: Dossier): Progress => {
    const known = progress.get(dossier);
    if (known) return known;
    const derived = dossiers.derive(dossier);
    const started = { payment: dossier.payment, derived, first: derived };
    progress.set(dossier, started);
    return started;
  };

  function reviseOne(dossier: Dossier, notificationId: string): Revision {
    const state = progressOf(dossier);
    const derived = dossiers.derive(dossier);
    const revision = revise(dossier.source, state, { payment: dossier.payment, derived }, notificationId, now);
    revision.changed ||= casesDiffer(state.derived.cases, derived.cases);
    dossier.payment = revision.payment;
    state.payment = revision.payment;
    state.derived = derived;
    if (revision.changed) state.notificationId = notificationId;
    state.effectiveAt = revision.transfers.findLast(({ kind }) => kind !== "fee")?.effectiveAt ?? state.effectiveAt;
    effects.transfers.push(...revision.transfers);
    effects.messages.push(...revision.messages);
    return revision;
  }

  const putOff = new Map<Dossier, Filed[]>();
  const authors = new Set<string>();

  function putOffFor(dossier: Dossier): Filed[] {
    const filed = putOff.get(dossier) ?? [];
    putOff.set(dossier, filed);
    return filed;
  }

  function catchUp(dossier: Dossier): void {
    const filed = putOff.get(dossier) ?? [];
    const last = filed.at(-1);
    if (!last) return;
    putOff.delete(dossier);
    const { ofStatus, ofLine } = authorsAmong(filed);
    const state = progressOf(dossier);
    const statusBefore = state.derived.status;
    const { changed, posted, transfers } = reviseOne(dossier, last.notificationId);
    const ofNewStatus = state.derived.status === statusBefore ? undefined : ofStatus(state.derived);
    const otherwise = ofNewStatus ?? last.notificationId;
    for (const [index, transfer] of transfers.entries()) {
      const line = posted[index];
      transfer.notificationId = (line && ofLine(line)) ?? otherwise;
      authors.add(transfer.notificationId);
    }
    if (ofNewStatus || (changed && transfers.length === 0)) authors.add(otherwise);
  }

  const filed = reports.map(({ notificationId, source, news, previousPaymentId }) => {
    const { dossier, twins } = dossiers.resolve(source, news, now);
    const previous = previousPaymentId ? dossiers.survivorOf(previousPaymentId) : undefined;
    const touched = [...new Set([...twins, previous ?? dossier, dossier, ...dossiers.linkedTo(dossier)])];
    touched.forEach(progressOf);
    const canWait = twins.length === 0 && (previous ?? dossier) === dossier && touched.some(isCrowded);
    if (!canWait) touched.forEach(catchUp);
    previous?.news.delete(notificationId);
    previous?.waiting.delete(notificationId);
    for (const twin of twins) dossiers.merge(twin, dossier);
    dossiers.file(dossier, notificationId, news);
    for (const one of touched) {
      if (canWait) putOffFor(one).push({ notificationId, news });
      else if (reviseOne(one, notificationId).changed) authors.add(notificationId);
    }
    const held = progressOf(dossier).derived.incomplete && needsPayment(news);
    return { notificationId, dossier, held, mayWait: held || (canWait && needsPayment(news)) };
  });
  [...putOff.keys()].forEach(catchUp);

  const verdicts = new Map<string, Verdict>();
  for (const { notificationId, dossier, held, mayWait } of filed) {
    const survivor = dossiers.survivorOf(dossier.payment.id) ?? dossier;
    const waits = mayWait && progressOf(survivor).derived.incomplete;
    verdicts.set(notificationId, {
      paymentId: survivor.payment.id,
      changed: authors.has(notificationId) || held,
      waits,
    });
  }
  const changes: PaymentChange[] = [];
  const cases: CaseFile[] = [];
  const released: string[] = [];
  for (const [dossier, state] of progress) {
    reportProblems(dossier, state, effects, now);
    if (!state.derived.incomplete) released.push(...dossier.waiting);
    const { source, stored: before, payment: after } = dossier;
    if (state.first.cases !== NO_CASES || state.derived.cases !== NO_CASES)
      cases.push({ source, payment: after, before: state.first.cases, after: state.derived.cases });
    changes.push({
      source,
      before,
      after,
      news: dossier.news,
      notificationId: state.notificationId,
      effectiveAt: state.effectiveAt ?? now,
    });
  }
  return { verdicts, changes, cases, released };
}
