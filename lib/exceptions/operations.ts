export const exceptionOperations = {};
