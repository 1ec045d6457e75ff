export { inlineSecrets } from "./inline-secrets.ts";
export { formatIssue, type ParsedDocument, parseDocuments } from "./parse.ts";
export { MAX_DOCUMENT_BYTES } from "./read.ts";
export { unifiedDiff } from "./diff.ts";
export { writeDocument } from "./write.ts";
export { parseDraft, testLines } from "./draft.ts";
export { isReadFromFolder, isSearched } from "./folder.ts";
export { isSigningSecret, SIGNING_SECRET_RULE, signingSecretFault, webhookFaults } from "./webhook-faults.ts";
