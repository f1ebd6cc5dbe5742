// Destroys connections that have gone silent, which TCP would take many minutes to notice. A statement may run for as
// long as Postgres says that it is working on it, so no caller has to guess how long its work will take.
import type { Socket } from "node:net";
import type { Sql } from "postgres";
import { followLines, type Line, type Owed } from "./lines";
import { endBackends, probe, type Workload } from "./probe";

const TICK_MS = 250;
/** Postgres is asked about a query that has brought nothing back for this long. */
const PATIENCE_MS = 2000;
/** Its answer may have been on the way, so it is asked twice. */
const SECOND_OPINION_MS = 600;
const MAX_PAUSE_BETWEEN_PROBES_MS = 10_000;
/** How long a query is waited for while Postgres cannot be asked at all. */
const UNVOUCHED_LIMIT_MS = 12_000;
/** A large parameter gets the time to travel at this rate. */
const SLOWEST_BYTES_PER_MS = 4096;

/** The driver closes an idle connection after this long. One that stays quiet longer is in a COPY, or cannot close. */
export const IDLE_SECONDS = 20;
const QUIET_LIMIT_MS = (IDLE_SECONDS + 2) * 1000;

export interface Pool {
  url: string;
  client(): Sql;
}

/** What is known of a line since it last brought any bytes. */
interface Quiet {
  since: number;
  bytesRead: number;
  bytesWritten: number;
  vouchedAt: number;
  nextProbeAt: number;
  doubted: boolean;
}

interface Suspect {
  line: Line<Pool>;
  quiet: Quiet;
  owed: Owed;
}

const silence = () =>
  Object.assign(new Error("The database connection went silent, and was closed."), { code: "ETIMEDOUT" });

function startWatchdog() {
  const lines = followLines<Pool>();
  const quiets = new WeakMap<Line<Pool>, Quiet>();
  const probing = new Set<string>();

  function quietOf(line: Line<Pool>, now: number): Quiet {
    const { bytesRead, bytesWritten } = line.socket;
    const known = quiets.get(line);
    if (known?.bytesRead === bytesRead) return known;
    const quiet = { since: now, bytesRead, bytesWritten, vouchedAt: 0, nextProbeAt: 0, doubted: false };
    quiets.set(line, quiet);
    return quiet;
  }

  /** What silenced one has most likely silenced all that are as quiet, and each would cost another query its patience. */
  function destroy({ line }: Suspect, workload: Workload | undefined, now: number): void {
    const owing = lines.owing();
    const { url } = line.owner;
    const silent = lines.all().filter((other) => {
      if (other === line) return true;
      if (other.owner.url !== url || now - quietOf(other, now).since < PATIENCE_MS) return false;
      const owed = owing.get(other);
      return !owed || workload?.(other.pid, owed) === false;
    });
    const pids = silent.filter(({ socket }) => !socket.destroyed).map(({ pid }) => pid);
    for (const { socket } of silent) socket.destroy(silence());
    if (pids.length > 0) void endBackends(url, line.owner.client(), pids);
  }

  function judge(suspect: Suspect, workload: Workload | undefined): void {
    const { line, quiet, owed } = suspect;
    const { sentAt } = owed;
    const now = performance.now();
    if (quietOf(line, now) !== quiet) return;
    const waitedMs = now - sentAt;
    if (workload?.(line.pid, owed)) {
      const pauseMs = Math.min(Math.max(PATIENCE_MS, waitedMs / 4), MAX_PAUSE_BETWEEN_PROBES_MS);
      Object.assign(quiet, { vouchedAt: now, nextProbeAt: now + pauseMs, doubted: false });
    } else if (workload ? quiet.doubted : now - Math.max(sentAt, quiet.since, quiet.vouchedAt) >= UNVOUCHED_LIMIT_MS) {
      destroy(suspect, workload, now);
    } else {
      Object.assign(quiet, { nextProbeAt: now + SECOND_OPINION_MS, doubted: workload !== undefined });
    }
  }

  function findSuspects(now: number): Suspect[] {
    const owing = lines.owing();
    return lines.all().flatMap((line) => {
      const quiet = quietOf(line, now);
      const owed = owing.get(line);
      const travelMs = (line.socket.bytesWritten - quiet.bytesWritten) / SLOWEST_BYTES_PER_MS;
      const dueAt = owed ? Math.max(owed.sentAt, quiet.since) + PATIENCE_MS : quiet.since + QUIET_LIMIT_MS;
      if (now < Math.max(dueAt + travelMs, quiet.nextProbeAt)) return [];
      return { line, quiet, owed: owed ?? { sentAt: quiet.since, statements: [null] } };
    });
  }

  function tick(): void {
    const suspects = findSuspects(performance.now());
    for (const { line } of suspects) {
      const { url } = line.owner;
      if (probing.has(url)) continue;
      probing.add(url);
      void probe(url, line.owner.client()).then((workload) => {
        probing.delete(url);
        for (const suspect of suspects) if (suspect.line.owner.url === url) judge(suspect, workload);
      });
    }
  }

  setInterval(tick, TICK_MS).unref();
  return lines;
}

let watchdog: ReturnType<typeof startWatchdog> | undefined;

/** Gives the function that opens a pool's sockets, each of which is watched from then on. */
export function watchedSockets(pool: Pool, connectLimitMs: number) {
  const lines = (watchdog ??= startWatchdog());
  return ({ path }: { path?: string | false }, host: string, port: number): Promise<Socket> =>
    lines.open(pool, path ? { path } : { host, port }, connectLimitMs);
}
