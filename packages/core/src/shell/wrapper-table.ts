import type { OptionSyntax } from "./options.ts";

/** A program that runs the command in its arguments. */
export interface Wrapper extends OptionSyntax {
  /** How many operands come before the command. */
  operands?: number;
  /** It takes NAME=value words before the command. */
  assigns?: true;
  /** Options whose value is the command's directory, is shell text, or is a file that is written. */
  directory?: readonly string[];
  script?: readonly string[];
  output?: readonly string[];
  /** Options with which it runs nothing. */
  inert?: readonly string[];
  /** With no command, it starts a shell on its input. */
  interactive?: true;
  /** The command does not start in the caller's directory. */
  relocates?: true;
  /** The command may be a builtin, and so change the calling shell. */
  inShell?: true;
}

const TABLE: Record<string, Wrapper> = {
  builtin: { short: "", inShell: true },
  busybox: { short: "", long: "list" },
  chroot: { short: "", long: "userspec: groups: skip-chdir", operands: 1, interactive: true, relocates: true },
  chrt: { short: "abdfiormpRvT:P:D:", operands: 1, inert: ["p", "m"] },
  command: { short: "pvV", inert: ["v", "V"], inShell: true },
  doas: { short: "nsu:C:", interactive: true },
  env: {
    short: "i0vu:C:S:a:",
    long: "ignore-environment null debug unset: chdir: split-string: argv0:",
    assigns: true,
    directory: ["C", "chdir"],
    script: ["S", "split-string"],
  },
  exec: { short: "cla:" },
  flock: {
    short: "sexnouFw:E:c:",
    long: "shared exclusive nonblock close unlock no-fork verbose timeout: wait: conflict-exit-code: command:",
    operands: 1,
    script: ["c", "command"],
  },
  ionice: { short: "tc:n:p:P:u:", long: "ignore class: classdata:", inert: ["p", "P", "u"] },
  ltrace: { short: "cfCSte:o:p:s:", output: ["o"] },
  nice: { short: "n:0123456789", long: "adjustment:" },
  nohup: { short: "" },
  setsid: { short: "cfw", long: "ctty fork wait" },
  stdbuf: { short: "i:o:e:", long: "input: output: error:" },
  strace: { short: "cfqtTvxye:o:p:s:P:", output: ["o"] },
  sudo: {
    short: "AbEHiknPSsC:D:g:p:r:t:T:u:",
    long: "background preserve-env:: set-home login non-interactive stdin shell chdir: group: prompt: user:",
    assigns: true,
    directory: ["D", "chdir"],
    interactive: true,
  },
  taskset: { short: "acp", long: "all-tasks cpu-list", operands: 1, inert: ["p"] },
  time: { short: "apqvf:o:", long: "append portability quiet verbose format: output:", output: ["o", "output"] },
  timeout: { short: "fpvk:s:", long: "foreground preserve-status verbose kill-after: signal:", operands: 1 },
  unbuffer: { short: "p" },
  unshare: { short: "cfimnpruCTU", long: "fork mount net pid user map-root-user", interactive: true },
  watch: {
    short: "bcCegprtwxd::n:q:",
    long: "beep color no-color errexit chgexit precise no-title no-wrap exec differences:: interval: equexit:",
  },
  xargs: {
    short: "0oprtxa:d:E:I:L:n:P:s:e::i::l::",
    long:
      "null open-tty interactive no-run-if-empty verbose exit show-limits arg-file: delimiter: max-args: " +
      "max-procs: max-chars: eof:: replace:: max-lines::",
  },
};

export const WRAPPERS: ReadonlyMap<string, Wrapper> = new Map(Object.entries(TABLE));
