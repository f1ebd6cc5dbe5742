/**
 * `{ ...base, ...more }`, for code that runs for each notification. When a spread gains a field, Node 20 gives each
 * result a shape of its own, which takes ten times as long and slows all that reads it.
 */
export const extended = <Base extends object, const More extends object>(
  base: Base,
  more: More,
): Omit<Base, keyof More> & More => Object.assign({}, base, more);
