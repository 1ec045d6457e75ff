import type { Egress, EgressOptions } from "@remit/egress";
import { operatingServices } from "../operating/settings.ts";
import { storeServices } from "../storage/settings.ts";
import { serviceAt, webServiceAt } from "./addresses.ts";
import { gatewayServices } from "./gateway-settings.ts";
import type { Settings } from "./settings.ts";

/** For a destination that a tenant chose. */
export function egressOptions(settings: Settings): EgressOptions & { allow: string; ownPorts: number[] } {
  const stores = [serviceAt(settings.appDatabaseUrl, 5432), serviceAt(settings.redisUrl, 6379)];
  const gateway = gatewayServices(settings.gateway);
  return {
    allow: settings.egressAllow,
    ownPorts: [settings.port, ...gateway.ports, ...stores.map(({ port }) => port)],
    ownServices: [
      ...stores,
      ...gateway.services,
      ...(settings.transit ? [webServiceAt(settings.transit.address)] : []),
      ...operatingServices(settings),
      ...(settings.s3 ? storeServices(settings.s3) : []),
      { ...webServiceAt(settings.publicUrl), shared: true },
    ],
    proxy: settings.egressProxy,
    caFile: settings.egressCa,
  };
}

/** For a server that the operator chose in `allowSetting`, which may be at any address that can be opened at all. */
export function operatorsChoice({ egressProxy, egressCa }: Settings, allowSetting: string): EgressOptions {
  return { allow: "0.0.0.0/0,::/0", allowSetting, proxy: egressProxy, caFile: egressCa };
}

/** Lends a boundary for one piece of work. Its package is slow to load, and many processes never need it. */
export async function usingEgress<Result>(
  options: EgressOptions,
  use: (egress: Egress) => Promise<Result>,
): Promise<Result> {
  const { createEgress } = await import("@remit/egress");
  const egress = createEgress(options);
  try {
    return await use(egress);
  } finally {
    await egress.close();
  }
}

/** By its name, so that the package need not be loaded. */
export function isEgressError(error: unknown): error is Error {
  return error instanceof Error && error.name === "EgressError";
}
