import { type Client, createClient } from "@remit/contracts";
import { bootstrapOrganisation } from "@remit/services";
import { createInstall, type Install } from "@remit/testkit/stack";
import { freePort } from "../../apps/cli/src/local/ports.ts";
import { listen } from "../../apps/cli/test/support/listen.ts";
import { createApi } from "../../apps/web/src/api/app.ts";

export interface Bench extends AsyncDisposable {
  install: Install;
  client: Client;
  /** What the CLI needs to act as the same owner. */
  login: Record<string, string>;
  addOrganisation(slug: string): Promise<{ client: Client }>;
}

/** An install of its own with one organisation, whose API listens on loopback. */
export async function openBench(settings: Record<string, string> = {}): Promise<Bench> {
  const port = await freePort();
  const install = await createInstall({
    REMIT_PORT: String(port),
    REMIT_LOG_LEVEL: "info",
    ...settings,
  });
  const api = createApi(install.platform);
  const url = install.platform.settings.publicUrl;
  const server = await listen(port, async (path, init) => api.fetch(new Request(url + path, init)));
  async function addOrganisation(org: string): Promise<{ client: Client; token: string }> {
    const { token } = await bootstrapOrganisation(install.platform, { slug: org, email: "owner@example.com" });
    const client = createClient({
      url,
      org,
      fetch(address, init) {
        const headers = new Headers(init.headers);
        headers.set("authorization", `Bearer ${token}`);
        return fetch(address, { ...init, headers });
      },
    });
    return { client, token };
  }
  const { client, token } = await addOrganisation("bench");
  return {
    install,
    client,
    addOrganisation,
    login: { REMIT_URL: url, REMIT_TOKEN: token },
    async [Symbol.asyncDispose]() {
      server.close().closeAllConnections();
      await install.close();
    },
  };
}
