export { authenticate, type Caller, whoAmI } from "./access/caller.ts";
export { advanceCalls } from "./broker/advance.ts";
export { answerLocalCall, localCalls } from "./broker/local.ts";
export { ConnectionUnusable, openBound, userOf } from "./connections/bind.ts";
export { type Credential, secretsOf } from "./connections/credential.ts";
export { priceFor } from "./connections/prices.ts";
export {
  beginExchange,
  type Beginning,
  type ModelRequest,
  type Prefix,
  type ReportedResult,
} from "./exchanges/begin.ts";
export type { KeptCall, ModelCall } from "./exchanges/calls.ts";
export { failExchange, type ModelFailure, refuseRequest } from "./exchanges/fail.ts";
export { abandonExchange, callsBehindStubs, type Release, releaseExchange, type Stubs } from "./exchanges/release.ts";
export { authenticateRun, RunEnded, type RunSession } from "./exchanges/session.ts";
export { type ModelReply, settleExchange } from "./exchanges/settle.ts";
export { storeArtifacts } from "./artifacts/store.ts";
export { finishRun, redactorFor } from "./execution/conclude.ts";
export { authoriseLaunch } from "./execution/launch.ts";
export { claimRun, type Lease, LeaseLost, renewLease, runIsOver, takeOverRun } from "./execution/lease.ts";
export { receiveGitHubEvent } from "./github/intake.ts";
export { advanceIncident } from "./incidents/advance.ts";
export { readinessOf } from "./operating/readiness.ts";
export { writeReport } from "./operating/reports.ts";
export { untilIdle } from "./operating/until-idle.ts";
export { execute } from "./operation/execute.ts";
export { bootstrapOrganisation, createSignInLink } from "./organisations/bootstrap.ts";
export { logKnowing, reportFailure } from "./platform/log.ts";
export { openPlatform, type PeoplePlatform, type Platform } from "./platform/platform.ts";
export { serve } from "./platform/serve.ts";
export { providerOptions, sandboxOptions } from "./platform/sandbox-settings.ts";
export { egressOptions, readSettings, type Settings, trustedOrigins } from "./platform/settings.ts";
export { JOBS_TOPIC, type Watch } from "./platform/signals.ts";
export { StorageUnavailable } from "./storage/unavailable.ts";
export * from "./hosting/index.ts";
export * from "./scim/index.ts";
export { authenticateScim, type ScimCaller } from "./access/scim.ts";
export { recoverAccess } from "./organisations/recover.ts";
export { verifyDomainAsOperator } from "./sso/domains.ts";
export { operatorOf } from "./organisations/operator.ts";
export { recordForgery } from "./access/forgery.ts";
export { expireRuns } from "./forgetting/retention.ts";
export { checkLogs, SELF_CHECK_TOPIC } from "./evidence/self-check.ts";
export { type RestartedLog, restartLog } from "./log/restart.ts";
export { type RotatedKey, rotateSigningKey } from "./log/rotate.ts";
export { digestLogs } from "./digest/follow.ts";
export { signLogs } from "./log/sweep.ts";
export { expireReceipts } from "./triggers/forget.ts";
export { receiveHook } from "./triggers/hook.ts";
export { MAX_PAYLOAD_BYTES } from "./triggers/payload.ts";
export { fireSchedules } from "./triggers/schedules.ts";
export { type SpawnGit, withTree } from "./workspace/git-tree.ts";
export type { Found } from "./workspace/consider.ts";
export { startDueDrills } from "./drills/schedule.ts";
export { keepReviews } from "./reviews/open.ts";
