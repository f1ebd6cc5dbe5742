export const companyOperations = {};
