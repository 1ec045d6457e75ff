/**
 * Gives a function whose callers share one `work`, if they give the same key in the same turn of the event loop. Nobody
 * joins work that has begun, so nobody is told of a moment before they asked.
 */
export function together<Item, Result>(
  work: (items: [Item, ...Item[]]) => Promise<Result>,
): (key: string, item: Item) => Promise<Result> {
  const unsent = new Map<string, { items: Item[]; result: Promise<Result> }>();
  return (key, item) => {
    const waiting = unsent.get(key);
    if (waiting) {
      waiting.items.push(item);
      return waiting.result;
    }
    const items: [Item, ...Item[]] = [item];
    const result = new Promise(setImmediate).then(() => {
      unsent.delete(key);
      return work(items);
    });
    unsent.set(key, { items, result });
    return result;
  };
}
