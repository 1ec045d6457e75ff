export function runningTotals(figures: number[]): number[] {
  let total = 0;
  return figures.map((figure) => (total += figure));
}

/** The top of an axis: a round number that holds the figure, and whose half is whole. */
export function ceilingOf(figure: number): number {
  const unit = 10 ** Math.floor(Math.log10(Math.max(figure, 1)));
  const round = [1, 1.2, 1.6, 2, 3, 4, 5, 6, 8, 10].map((times) => Math.round(times * unit * 10) / 10);
  return round.find((top) => top >= figure && top % 2 === 0) ?? 10 * unit;
}
