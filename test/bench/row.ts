/** One measurement. */
export interface Row {
  /** What was measured, such as "first up, 10 nodes". */
  work: string;
  /** The result with its unit. */
  figure: string;
  target?: string;
  met?: boolean;
}

/** The default export of each *.bench.ts file. */
export type Benchmark = () => Promise<Row[]>;
