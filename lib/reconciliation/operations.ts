export const reconciliationOperations = {};
