export const forgettingRoutes = {};
