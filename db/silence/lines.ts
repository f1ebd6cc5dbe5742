// The driver keeps its connections to itself. Its diagnostics channels say which socket carries which query.
import { subscribe } from "node:diagnostics_channel";
import { once } from "node:events";
import { connect, type Socket } from "node:net";
import type { ConnectTrace, PoolEvent, QueryTrace } from "postgres";

/** An open connection to the database. */
export interface Line<Owner> {
  owner: Owner;
  socket: Socket;
  /** As the server greeted it. A pooler makes one up. */
  pid: number;
}

/** What a line has not answered. */
export interface Owed {
  /** When its oldest open query was sent, by `performance.now()`. */
  sentAt: number;
  /** Null for one that is still being described. */
  statements: (string | null)[];
}

type Target = { path: string } | { host: string; port: number };

/** Follows the connections that are opened through its `open`, and the queries that they have not answered. */
export function followLines<Owner>() {
  const lines = new Map<number | null, Line<Owner>>();
  const queries = new Set<QueryTrace>();
  const attempts = new WeakMap<object, Omit<Line<Owner>, "pid">>();
  let attempt: object = {};
  let greeted: Line<Owner> | undefined;

  subscribe("tracing:postgres:query:start", (query) => queries.add(query as QueryTrace));
  subscribe("tracing:postgres:query:asyncEnd", (query) => queries.delete(query as QueryTrace));
  // The driver asks for a socket right after an attempt starts, and numbers the connection right after it ends.
  subscribe("tracing:postgres:connect:start", (trace) => {
    attempt = trace as ConnectTrace;
  });
  subscribe("tracing:postgres:connect:asyncEnd", (trace) => {
    const [opened, { result }] = [attempts.get(trace as ConnectTrace), trace as ConnectTrace];
    greeted = opened && result && { ...opened, pid: result.pid };
  });
  subscribe("postgres:pool", (message) => {
    const { event, connection } = message as PoolEvent;
    if (event === "open" && greeted) lines.set(connection, greeted);
    if (event === "close") lines.delete(connection);
  });

  return {
    all: (): Line<Owner>[] => [...lines.values()],

    owing(): Map<Line<Owner>, Owed> {
      const owing = new Map<Line<Owner>, Owed>();
      for (const { connection, sent, query } of queries) {
        const line = lines.get(connection);
        if (!line || sent === null) continue;
        const { sentAt = sent, statements = [] } = owing.get(line) ?? {};
        owing.set(line, { sentAt: Math.min(sent, sentAt), statements: [...statements, query] });
      }
      return owing;
    },

    async open(owner: Owner, target: Target, limitMs: number): Promise<Socket> {
      const socket = connect({ ...target, noDelay: true }).on("error", () => {});
      // A request to cancel also takes a socket, outside any attempt.
      if (!attempts.has(attempt)) attempts.set(attempt, { owner, socket });
      const late = Object.assign(new Error("The database did not take the connection."), { code: "ETIMEDOUT" });
      const timer = setTimeout(() => socket.destroy(late), limitMs);
      await once(socket, "connect").finally(() => clearTimeout(timer));
      return socket;
    },
  };
}
