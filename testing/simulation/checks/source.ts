// A source's balance is the truth, or each payment that is wrong has an exception of its own for at least as much.
import { cents, decimal, sum } from "../model/cents";
import { MADE_UP } from "../model/rows";
import { CURRENCY, figuresOf, nameIn, type Payment } from "../model/truth";
import type { Transfer } from "../replies";
import type { World } from "../world";
import { debited, ownedUp, type Books, type Check } from "./books";

const ACCOUNT = "provider_balance";
const isAdjustment = ({ kind }: Transfer) => kind === "adjustment" || kind === "write_off";

function trueNet(payment: Payment | undefined): number {
  if (!payment) return 0;
  const { received, refunded, disputed, fee } = figuresOf(payment);
  return received - refunded - disputed - fee;
}

/** One payment before any adjustment. No exception about anything else excuses it. */
function weigh(world: World, books: Books, name: string) {
  const truth = world.truth.payments.find((payment) => payment.name === name);
  const booked = books.payments.filter(({ externalId }) => nameIn(externalId) === name);
  const own = books.transfers.filter((transfer) => nameIn(transfer.externalId) === name && !isAdjustment(transfer));
  const gapIds = books.gaps.flatMap((gap) =>
    nameIn(gap.externalId) === name && gap.kind !== "listed_twice" ? gap.exception.id : [],
  );
  const gaps = books.exceptions.filter(({ id }) => gapIds.includes(id));
  const waiting = books.exceptions.filter(
    ({ kind, cause }) => kind === "payment_missing" && cause.includes(`${world.idOf(name)},`),
  );
  // What a file invents stands as evidence if its file was signed, and so could not be discarded.
  const isUndisproved = world.runs.some(({ invents }) => invents === name);
  const figures = truth ? figuresOf(truth) : { received: 0, refunded: 0, disputed: 0, fee: 0 };
  const agrees =
    sum(booked, ({ received }) => cents(received)) === figures.received &&
    sum(booked, ({ refunded }) => cents(refunded)) === figures.refunded &&
    sum(booked, ({ disputed }) => cents(disputed)) === figures.disputed &&
    sum(booked, ({ fees }) => sum(fees, ({ amount }) => cents(amount))) === figures.fee;
  return {
    name,
    truth,
    agrees,
    isUndisproved,
    gaps,
    error: debited(own, ACCOUNT) - trueNet(truth),
    covered: isUndisproved ? Infinity : sum([...gaps, ...waiting], (exception) => ownedUp(world, exception)),
    adjustable: agrees && !isUndisproved ? 0 : world.accounts.adjustedAtMost(gapIds),
  };
}

const wasToldTheWholeTruth = ({ accounts, events }: World, name: string) =>
  !accounts.misreported.has(name) &&
  !events.some((event) => event.payment.name === name && accounts.lost.has(event.name));

export const checkSource: Check = function* (world, books) {
  const weighed = [MADE_UP, ...world.truth.payments.map(({ name }) => name)].map((name) => weigh(world, books, name));
  // The ledger does not say which payment an adjustment is for, so each payment gives the range that it could bear.
  let [least, most] = [0, 0];
  for (const { name, truth, agrees, isUndisproved, gaps, error, covered, adjustable } of weighed) {
    const detail = `${name} is ${agrees ? "right" : `wrong by ${decimal(error)}`} in the ledger. Its gaps own up to ${decimal(covered)}, and at most ${decimal(adjustable)} was adjusted.`;
    const [low, high] = [Math.max(-error - covered, -adjustable), Math.min(-error + covered, adjustable)];
    if (agrees && error !== 0) yield { kind: "a payment and its transfers differ", detail };
    else if (!agrees && wasToldTheWholeTruth(world, name))
      yield { kind: "wrong though all its evidence was true", detail };
    else if (low > high) yield { kind: "a payment is wrong by more than its gaps say", detail };
    else if (agrees && !isUndisproved && truth?.outcome === "paid" && gaps.some(({ status }) => status === "open"))
      yield { kind: "a gap is open on a payment that is right", detail };
    [least, most] = [least + Math.min(low, high), most + Math.max(low, high)];
  }

  const adjusted = debited(books.transfers.filter(isAdjustment), ACCOUNT);
  if (adjusted < least || adjusted > most) {
    const detail = `Adjustments move the balance by ${decimal(adjusted)}, where the differences allow ${decimal(least)} to ${decimal(most)}.`;
    yield { kind: "adjustments do not fit their differences", detail };
  }

  const moved =
    debited(books.transfers, ACCOUNT) - adjusted - sum(weighed, ({ truth, error }) => trueNet(truth) + error);
  const truly = -world.accounts.paidOut - sum(world.truth.movements, ({ amount, undoneAt }) => (undoneAt ? 0 : amount));
  const gapIds = books.gaps.flatMap(({ kind, exception }) => (kind.startsWith("movement_") ? exception.id : []));
  const covered = sum(books.exceptions, (exception) => (gapIds.includes(exception.id) ? ownedUp(world, exception) : 0));
  if (Math.abs(moved - truly) > covered) {
    const detail = `They moved the balance by ${decimal(moved)}, and truly by ${decimal(truly)}. Their gaps own up to ${decimal(covered)}.`;
    yield { kind: "payouts and account fees are wrong by more than their gaps say", detail };
  }

  for (const { kind, currency } of books.transfers.filter((transfer) => debited([transfer], ACCOUNT) !== 0))
    if (currency !== CURRENCY)
      yield { kind: "the balance moved in another currency", detail: `A ${kind} is in ${currency}.` };
};
