/** Loads a page afresh, so nothing cached outlives a change of person. It never settles: the form stays busy. */
export function leaveFor(path: string): Promise<never> {
  location.replace(path);
  return new Promise(() => {});
}
