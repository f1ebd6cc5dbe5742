type Score = (number | bigint | string)[];

function outscores(a: Score, b: Score): boolean {
  for (const [index, mine] of a.entries()) {
    const theirs = b[index] ?? mine;
    if (mine !== theirs) return mine > theirs;
  }
  return false;
}

/** The item with the highest score, compared field by field. Scores must break every tie, or order would matter. */
export function best<T>(items: readonly T[], score: (item: T) => Score): T | undefined {
  if (items.length < 2) return items[0];
  return items.map((item) => ({ item, score: score(item) })).reduce((a, b) => (outscores(b.score, a.score) ? b : a))
    .item;
}
