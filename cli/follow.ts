import { setTimeout as sleep } from "node:timers/promises";
import { endProgress, progress } from "./output";

const POLL_MS = 500;

/** Waits for work that runs on the server. Stopping the command does not stop the work. */
export async function follow<Work extends { status: string }>(
  read: () => Promise<Work>,
  describe: (work: Work) => string,
): Promise<Work> {
  try {
    for (;;) {
      const work = await read();
      if (work.status !== "running") return work;
      progress(describe(work));
      await sleep(POLL_MS);
    }
  } finally {
    endProgress();
  }
}
