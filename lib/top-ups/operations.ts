export const topUpOperations = {};
