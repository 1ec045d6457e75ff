export const artifactOperations = {};
