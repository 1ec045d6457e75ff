export const redactionOperations = {};
