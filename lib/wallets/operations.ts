export const walletOperations = {};
