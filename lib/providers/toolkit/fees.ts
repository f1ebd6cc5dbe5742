/** A payment's own fee has this id in every reading, so that a notification and an official record book it once. */
export const PROCESSING_FEE_ID = "processing";
