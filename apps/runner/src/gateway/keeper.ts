import { type Dial, tryToConnect } from "./dial.ts";

/** In a pod, the keeper holds the run's key and makes the TLS connection. It sends one byte once that stands. */
export function dialKeeper(port: number): Dial {
  return async () => {
    const socket = await tryToConnect({ host: "127.0.0.1", port, noDelay: true });
    return new Promise((resolve, reject) => {
      const refuse = (): void => reject(new Error("No gateway answers."));
      if (!socket) return refuse();
      socket.once("end", refuse).once("close", refuse);
      socket.once("readable", () => (socket.read(1) ? resolve(socket) : socket.destroy()));
    });
  };
}
