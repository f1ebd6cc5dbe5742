export const approvalOperations = {};
