export const rejectionOperations = {};
