/** A key in the transit engine of HashiCorp Vault, and the way to it. */
export interface TransitSettings {
  address: string;
  mount: string;
  key: string;
  namespace: string | undefined;
  token: string | undefined;
  /** Read for each call, so that Vault Agent can replace it. */
  tokenFile: string | undefined;
  caFile: string | undefined;
}

/** Where root keys can come from, beside the data folder. */
export interface RootSources {
  /** From the environment, in hex, newest first. */
  rootKeys: string[];
  transit: TransitSettings | undefined;
}

export type RootSource = "file" | "environment" | "vault";

/** How the state names a transit key. A data key's row adds `:vN`, for the version that wrapped it. */
export const transitName = ({ mount, key }: TransitSettings): string => `vault:${mount}/${key}`;

export const isTransit = (root: string): boolean => root.startsWith("vault:");
