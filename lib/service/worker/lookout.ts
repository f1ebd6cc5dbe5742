// Asks one question for all the duties that rest: has anything changed, or has the time come for one of them?
import { sql } from "drizzle-orm";
import { CHANGE_COUNT, WRITERS } from "@/db/changes";
import { Bell } from "@/lib/kernel/bell";
import { withReservedPool, type Context } from "@/lib/kernel/context";
import { SECOND_MS } from "@/lib/kernel/durations";
import type { Duty } from "@/lib/kernel/duty";
import { found } from "@/lib/kernel/refusal";

/** After news, more is likely for this long. */
const ALERT_MS = 5 * SECOND_MS;
/** A question that takes longer may be behind a lock or on a silent connection. */
const PATIENCE_MS = SECOND_MS / 2;
const CLOCK_STEP_MS = SECOND_MS;

type Answer = { count: string; writers: string[]; due: boolean[] };

/** The pauses between questions: soon after news, and when there has been none. */
export interface Pace {
  alertMs: number;
  quietMs: number;
}

export class Lookout {
  /** Rises whenever something may have changed. */
  changes = 0;
  private readonly resting = new Map<() => void, Duty>();
  private readonly bell = new Bell();
  private count?: string;
  /** The transactions that were at work at the last question, and those of them whose end will be news. */
  private writers: string[] = [];
  private awaited: string[] = [];
  private newsAt = -Infinity;
  private clockLeadMs = 0;
  private isFailing = false;

  constructor(private readonly ctx: Context) {}

  /** Calls `rouse` once, when the duty may have work. Gives a function that calls the rest off. */
  rest(duty: Duty, rouse: () => void): () => void {
    this.resting.set(rouse, duty);
    return () => this.resting.delete(rouse);
  }

  async keepLooking({ alertMs, quietMs }: Pace, signal: AbortSignal): Promise<void> {
    signal.addEventListener("abort", this.bell.ring);
    while (!signal.aborted) {
      await this.look();
      await this.bell.sleep(performance.now() - this.newsAt < ALERT_MS ? alertMs : quietMs);
    }
  }

  private rouse(sleepers: (() => void)[]): void {
    for (const rouse of sleepers) if (this.resting.delete(rouse)) rouse();
  }

  private readonly rouseAll = (): void => {
    this.changes++;
    this.newsAt = performance.now();
    this.rouse([...this.resting.keys()]);
  };

  /** Without an answer, every duty goes back to looking for its own work. */
  private async look(): Promise<void> {
    const impatient = setInterval(this.rouseAll, PATIENCE_MS);
    try {
      await this.ask();
      this.isFailing = false;
    } catch (err) {
      if (!this.isFailing) this.ctx.log.error({ err }, "could not ask what is due, so each duty looks for itself");
      this.isFailing = true;
      this.rouseAll();
    } finally {
      clearInterval(impatient);
    }
  }

  private async ask(): Promise<void> {
    const { ctx } = this;
    const asked = [...this.resting].flatMap(([rouse, { rests }]) =>
      rests?.unless ? { rouse, condition: sql`(${rests.unless(ctx)}) is true` } : [],
    );
    const conditions = sql.join(
      asked.map(({ condition }) => condition),
      sql`, `,
    );
    const [row] = await withReservedPool(ctx).db.execute<Answer>(sql`
      select count, to_json(${WRITERS}) as writers, to_json(array[${conditions}]::boolean[]) as due
      from (select ${CHANGE_COUNT} as count offset 0) first`);
    const answer = found(row, "answer");
    const due = asked.filter((_, index) => answer.due[index]).map(({ rouse }) => rouse);
    if (due.length > 0) this.newsAt = performance.now();
    if ([this.noteWrites(answer), this.noteClock()].includes(true)) this.rouseAll();
    else this.rouse(due);
  }

  /**
   * The count rises before the commit, so the end of a writer that was at work then is news as well. So is the end of
   * one that lingered, as in a frozen process: it may have changed nothing, but duties have skipped the rows it locked.
   */
  private noteWrites({ count, writers }: Answer): boolean {
    const hasChanged = count !== this.count || this.awaited.some((id) => !writers.includes(id));
    this.awaited = count === this.count ? writers.filter((id) => this.writers.includes(id)) : writers;
    this.writers = writers;
    this.count = count;
    return hasChanged;
  }

  /** A clock that has been moved may have brought anything due. */
  private noteClock(): boolean {
    const leadMs = this.ctx.now().getTime() - performance.now();
    const hasStepped = Math.abs(leadMs - this.clockLeadMs) > CLOCK_STEP_MS;
    this.clockLeadMs = leadMs;
    return hasStepped;
  }
}
