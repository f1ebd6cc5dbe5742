export const retentionOperations = {};
