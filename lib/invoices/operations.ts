export const invoiceOperations = {};
