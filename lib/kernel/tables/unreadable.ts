export const QUESTIONS = ["columns", "statuses", "decimalMark", "dateOrder", "timeZone", "encoding"] as const;
export type Question = (typeof QUESTIONS)[number];

/** A file cannot be read. The message is for whoever uploaded it. */
export class Unreadable extends Error {
  constructor(
    message: string,
    /** The part of a mapping that would settle it, if any would. */
    readonly question?: Question,
  ) {
    super(message);
  }
}

/** A cell cannot be read. The message goes on from the cell's quoted value. */
export class BadCell extends Unreadable {}

/** A cell can be read in two ways, and no cell so far has shown which. */
export class AmbiguousCell extends BadCell {}

export const encodingQuestion = (what: string): Unreadable =>
  new Unreadable(`${what} has a character that depends on the file's encoding. Say which the file uses.`, "encoding");
