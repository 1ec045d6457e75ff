/** A trusted bare repository. It is only read, and only this commit's history leaves it. */
export interface SandboxSource {
  gitDir: string;
  commit: string;
}
