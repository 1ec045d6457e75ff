/** Runs tasks with the same key one after another. */
export function createQueue(): <Result>(key: string, task: () => Promise<Result>) => Promise<Result> {
  const lasts = new Map<string, Promise<unknown>>();
  return (key, task) => {
    const result = (lasts.get(key) ?? Promise.resolve()).then(task);
    const last = result.catch(() => {}).finally(() => lasts.get(key) === last && lasts.delete(key));
    lasts.set(key, last);
    return result;
  };
}
