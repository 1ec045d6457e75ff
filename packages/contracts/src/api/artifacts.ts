export const artifactRoutes = {};
