import { readFileSync } from "node:fs";
import { join } from "node:path";
import { checkoutRoot } from "../paths.ts";
import { SandboxError } from "../provider.ts";

function readKernelSetting(name: string): string | undefined {
  try {
    return readFileSync(`/proc/sys/${name.replaceAll(".", "/")}`, "utf8").trim();
  } catch {
    return undefined;
  }
}

/** Turns what a failed sandbox printed into a cause and a fix. Null when the failure is not one of setting it up. */
export function diagnose(
  output: string,
  bwrap: string,
  setting: (name: string) => string | undefined = readKernelSetting,
): SandboxError | null {
  const failure = (cause: string, fix: string): SandboxError => new SandboxError(`${cause}: ${output}.`, fix);
  if (/^bwrap: Unknown option/m.test(output)) {
    return failure("This bubblewrap is too old", "Install version 0.8 or later, or set REMIT_BWRAP to one.");
  }
  if (/\b(unshare|setpriv|mount): (command )?not found/.test(output)) {
    return failure(
      "As root, Remit needs util-linux",
      "Install util-linux and mount, or run Remit as an ordinary user.",
    );
  }
  if (/^(unshare|setpriv|mount): /m.test(output)) {
    return failure(
      "Root could not hand the sandbox to an unprivileged user",
      "Run Remit as an ordinary user or, in a container, grant it CAP_SYS_ADMIN.",
    );
  }
  if (/\b(git|find): (command )?not found|execvp \/bin\/bash/.test(output)) {
    return failure("A sandbox needs bash, git and find under /usr", "Install them with the system's package manager.");
  }
  if (/^bwrap: .*(namespace|[ug]id map|loopback|mount proc|make \/ slave)/im.test(output)) {
    if (setting("user.max_user_namespaces") === "0") {
      return failure("User namespaces are disabled", "Run `sudo sysctl -w user.max_user_namespaces=15000`.");
    }
    if (setting("kernel.unprivileged_userns_clone") === "0") {
      return failure("User namespaces are disabled", "Run `sudo sysctl -w kernel.unprivileged_userns_clone=1`.");
    }
    if (setting("kernel.apparmor_restrict_unprivileged_userns") === "1") {
      const profile = join(checkoutRoot(), "infra/apparmor/remit-bwrap");
      return failure(
        "AppArmor forbids user namespaces, as it does by default on Ubuntu 24.04 and later",
        `Allow them for bubblewrap: \`sed 's|/usr/bin/bwrap|${bwrap}|' '${profile}' | sudo tee /etc/apparmor.d/remit-bwrap && ` +
          "sudo apparmor_parser -r /etc/apparmor.d/remit-bwrap`. Or set REMIT_SANDBOX=docker.",
      );
    }
    return failure(
      "This machine does not let bubblewrap make namespaces",
      "Run Remit outside a container, or in one that allows user namespaces and leaves /proc unmasked. Or set REMIT_SANDBOX=docker.",
    );
  }
  if (/^bwrap: /m.test(output)) {
    return failure("bubblewrap could not set the sandbox up", "Check that the path it names exists and can be read.");
  }
  return null;
}
