export const redactionRoutes = {};
