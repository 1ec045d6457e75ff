export { CERTIFICATE_MS, readAuthorities } from "../secrets/authority.ts";
export { certifyGateway, certifySandbox, renewCertificate, serverNameOf } from "./certify.ts";
export { fingerprintOf, isTokenOf } from "./identity.ts";
