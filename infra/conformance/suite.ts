export interface SuiteResult {
  matched: number;
  mismatches: string[];
  /** Why a vector could not be tried, once for each such vector. */
  uncovered: string[];
}

export type Suite = (folder: string) => SuiteResult;
