// Plain JavaScript, because `npm start` needs it before anything is installed or built.
import { once } from "node:events";
import { constants, open, stat } from "node:fs/promises";
import { createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";

const RETRY_MS = 50;
const O_EXLOCK = 0x20;

/**
 * Runs `work` while no other process of this machine holds the folder's lock.
 * The kernel holds the lock, so a killed process leaves nothing to clean up.
 * @template T
 * @param {string} folder
 * @param {() => Promise<T>} work
 * @returns {Promise<T>}
 */
export async function withFolderLock(folder, work) {
  const lock = await acquire(folder);
  try {
    return await work();
  } finally {
    await lock.close();
  }
}

/** @param {string} folder */
async function acquire(folder) {
  for (;;) {
    try {
      // Node has no flock. Linux offers a name that one socket can hold; macOS and the BSDs lock on open.
      if (process.platform !== "linux") return await open(folder, constants.O_NONBLOCK | O_EXLOCK);
      const { dev, ino } = await stat(folder);
      const server = createServer().listen(`\0quittance-${dev}-${ino}`);
      await once(server, "listening");
      return server;
    } catch (error) {
      if (error.code !== "EADDRINUSE" && error.code !== "EAGAIN") throw error;
      await sleep(RETRY_MS);
    }
  }
}
