import { RemitError } from "@remit/contracts";
import { decrypt, encrypt } from "./cipher.ts";
import { fileRoots, localRoot } from "./local-roots.ts";
import { isTransit, type RootSource, type RootSources } from "./sources.ts";
import { readState } from "./state.ts";
import type { Transit } from "./transit.ts";

/** Which data key this is. Once wrapped, it unwraps as no other. */
export interface KeyPlace {
  org: string;
  version: number;
}

export interface WrappedKey {
  rootKeyId: string;
  wrapped: Buffer;
}

/** Every root key that this process can reach. What is in use is read at each call, so a rotation needs no restart. */
export interface Roots {
  /** Under the root key in use, unless another is named. */
  wrap(place: KeyPlace, dataKey: Buffer, root?: string): Promise<WrappedKey>;
  unwrap(place: KeyPlace, key: WrappedKey): Promise<Buffer>;
  /** Null if this process does not have it. */
  sourceOf(root: string): RootSource | null;
  transit(): Promise<Transit>;
  /** Throws if the settings cannot reach the root key in use. Vault may be away, since it can come back. */
  check(): Promise<void>;
  close(): Promise<void>;
}

const contextOf = ({ org, version }: KeyPlace): object => ({ org, purpose: "data_key", version });

export function openRoots({ dataDir, rootKeys, transit: settings }: RootSources & { dataDir: string }): Roots {
  const given = rootKeys.map(localRoot);
  let loading: Promise<Transit> | undefined;

  function keyOf(root: string): Buffer {
    const found = [...given, ...fileRoots(dataDir)].find(({ id }) => id === root);
    if (found) return found.key;
    throw new RemitError(
      "internal",
      `The root key ${root} is missing or damaged. Restore root.key or root-N.key, or give it in REMIT_ROOT_KEY.`,
    );
  }

  async function transit(): Promise<Transit> {
    if (!settings) throw new RemitError("internal", "The root key is in Vault, but REMIT_VAULT_ADDR is not set.");
    // Loaded late, since most installs have no Vault and its HTTP client is slow to load.
    return (loading ??= import("./transit.ts").then(({ createTransit }) => createTransit(settings)));
  }

  return {
    async wrap(place, dataKey, root = readState(dataDir).root) {
      if (isTransit(root)) return (await transit()).wrap(root, contextOf(place), dataKey);
      return { rootKeyId: root, wrapped: encrypt(keyOf(root), contextOf(place), dataKey) };
    },
    async unwrap(place, { rootKeyId, wrapped }) {
      if (isTransit(rootKeyId)) return (await transit()).unwrap(rootKeyId, contextOf(place), wrapped);
      return decrypt(keyOf(rootKeyId), contextOf(place), wrapped);
    },
    sourceOf(root) {
      if (isTransit(root)) return settings ? "vault" : null;
      if (fileRoots(dataDir).some(({ id }) => id === root)) return "file";
      return given.some(({ id }) => id === root) ? "environment" : null;
    },
    transit,
    async check() {
      const { root } = readState(dataDir);
      if (!isTransit(root)) keyOf(root);
      if (!isTransit(root) && !settings) return;
      const vault = await transit();
      // Vault Agent may not have written its file yet.
      if (!settings?.tokenFile) vault.requireToken();
    },
    async close() {
      await (await loading?.catch(() => undefined))?.close();
    },
  };
}
