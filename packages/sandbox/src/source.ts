/** A trusted bare repository. It is only read, and only this commit's history leaves it. */
export interface SandboxHistory {
  gitDir: string;
  commit: string;
}

export interface SandboxSubmodule extends SandboxHistory {
  /** Its folder within the workspace. */
  path: string;
}

export interface SandboxSource extends SandboxHistory {
  /** Each before those within it. */
  submodules?: SandboxSubmodule[];
}
