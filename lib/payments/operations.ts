export const paymentOperations = {};
