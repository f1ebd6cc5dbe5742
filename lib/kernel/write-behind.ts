/** Writes each item in turn while the next is being made, so that Node and Postgres work at once. */
export async function writeBehind<T>(items: AsyncIterable<T>, write: (item: T) => Promise<unknown>): Promise<void> {
  let writing: Promise<unknown> = Promise.resolve();
  try {
    for await (const item of items) {
      await writing;
      // A query builder runs each time that it is awaited, which a promise of its result does not.
      writing = Promise.resolve(write(item));
      // It is awaited later, and until then a failure must not count as unhandled.
      writing.catch(() => {});
    }
  } finally {
    await writing;
  }
}
