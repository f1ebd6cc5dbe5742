// Each call that an action makes gets an id. While no answer has come, trying again gives the calls the same ids.
let running: { id: string; calls: Map<string, number> } | undefined;

export async function asAttempt<Result>(id: string, run: () => Promise<Result>): Promise<Result> {
  const attempt = { id, calls: new Map<string, number>() };
  running = attempt;
  try {
    return await run();
  } finally {
    if (running === attempt) running = undefined;
  }
}

/** An action may call one operation many times on purpose, so those calls are numbered. */
export function nextRequestId(operation: string): string | undefined {
  if (!running) return undefined;
  const count = (running.calls.get(operation) ?? 0) + 1;
  running.calls.set(operation, count);
  return `${running.id}.${count}`;
}
