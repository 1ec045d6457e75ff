import { useEffect, useRef, useState } from "react";

/** Follows a number, but changes at most once in this time. It always ends on the latest. */
export function useThrottled(value: number, ms: number): number {
  const [shown, setShown] = useState(value);
  const changedAt = useRef(-Infinity);
  useEffect(() => {
    function catchUp(): void {
      changedAt.current = performance.now();
      setShown(value);
    }
    const timer = setTimeout(catchUp, Math.max(0, changedAt.current + ms - performance.now()));
    return () => clearTimeout(timer);
  }, [value, ms]);
  return shown;
}
