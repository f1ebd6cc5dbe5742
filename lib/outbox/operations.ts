export const outboxOperations = {};
