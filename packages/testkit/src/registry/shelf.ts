/** What a registry serves, by decoded path below its address. */
export type Shelf = Map<string, { type: string; body: string | Buffer }>;
