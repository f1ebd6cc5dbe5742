export const simulatorOperations = {};
