let leaving = false;

/** Loads a page afresh, so nothing cached outlives a change of person. It never settles: the form stays busy. */
export function leaveFor(path: string): Promise<never> {
  leaving = true;
  location.replace(path);
  return new Promise(() => {});
}

/** For a change that ends the session. Reads are refused from before its answer arrives. */
export async function leaveAfter(change: Promise<unknown>, path: string): Promise<never> {
  leaving = true;
  try {
    await change;
  } catch (error) {
    leaving = false;
    throw error;
  }
  return leaveFor(path);
}

/** A second departure would cancel the one under way, and could go elsewhere. */
export function isLeaving(): boolean {
  return leaving;
}
