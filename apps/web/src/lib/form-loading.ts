import { createContext, use, useLayoutEffect } from "react";

/** Changes the count of lists that the form around a field still waits for. */
export const FormLoadingContext = createContext<((change: (count: number) => number) => void) | null>(null);

/** A form that was sent before a picker had its choices would be sent without them. */
export function useHoldForm(loading: boolean): void {
  const setCount = use(FormLoadingContext);
  useLayoutEffect(() => {
    if (!loading || !setCount) return undefined;
    setCount((count) => count + 1);
    return () => setCount((count) => count - 1);
  }, [loading, setCount]);
}
