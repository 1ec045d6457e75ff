export { setupCacheKeys } from "./cache-keys.ts";
export {
  type Admission,
  admitHost,
  MAX_HOST_REQUESTS,
  recordHostFailure,
  type Standing,
  standingOfRun,
  type Wanted,
} from "./hosts.ts";
export { indexOf, type RegistryAccess, registriesOf } from "./registries.ts";
export { endSetup, recordSetupStep, setupOf } from "./setup.ts";
