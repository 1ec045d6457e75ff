import { constants } from "node:os";
import { SandboxError } from "../provider.ts";

// Namespaces do not cover the kernel's keyrings or sockets to a hypervisor. The other calls are common ways to attack
// the kernel, and io_uring could open a socket without passing this filter.
const ARCHITECTURES: Partial<Record<string, { audit: number; socket: number; refused: Record<string, number> }>> = {
  x64: {
    audit: 0xc000003e,
    socket: 41,
    refused: { add_key: 248, request_key: 249, keyctl: 250, perf: 298, bpf: 321, userfaultfd: 323, io_uring: 425 },
  },
  arm64: {
    audit: 0xc00000b7,
    socket: 198,
    refused: { add_key: 217, request_key: 218, keyctl: 219, perf: 241, bpf: 280, userfaultfd: 282, io_uring: 425 },
  },
};

const AF_VSOCK = 40;
const X32_CALLS = 0x40000000;
const OFFSET = { call: 0, architecture: 4, firstArgument: 16 };
const OP = { load: 0x20, jumpIfEqual: 0x15, jumpIfAtLeast: 0x35, return: 0x06 };

function instruction(op: number, value: number, skipIfTrue = 0, skipIfFalse = 0): Buffer {
  const bytes = Buffer.from([op, 0, skipIfTrue, skipIfFalse, 0, 0, 0, 0]);
  bytes.writeUInt32LE(value, 4);
  return bytes;
}

/** A classic BPF program under which the refused calls fail as if the kernel lacked them. */
export function seccompFilter(): Buffer {
  const architecture = ARCHITECTURES[process.arch];
  if (!architecture) throw new SandboxError(`Sandboxes do not run on ${process.arch}.`, "Use an x64 or arm64 machine.");
  const refuse = instruction(OP.return, 0x00050000 | constants.errno.ENOSYS);
  return Buffer.concat([
    instruction(OP.load, OFFSET.architecture),
    instruction(OP.jumpIfEqual, architecture.audit, 1, 0),
    refuse,
    instruction(OP.load, OFFSET.call),
    instruction(OP.jumpIfAtLeast, X32_CALLS, 0, 1),
    refuse,
    ...Object.values(architecture.refused).flatMap((call) => [instruction(OP.jumpIfEqual, call, 0, 1), refuse]),
    instruction(OP.jumpIfEqual, architecture.socket, 0, 3),
    instruction(OP.load, OFFSET.firstArgument),
    instruction(OP.jumpIfEqual, AF_VSOCK, 0, 1),
    refuse,
    instruction(OP.return, 0x7fff0000),
  ]);
}
