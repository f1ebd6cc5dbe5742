export const EXIT = {
  failed: 1,
  usage: 2,
  /** The command ran, and found something that needs a person. */
  needsAttention: 3,
};

export class UsageError extends Error {}
