// Apart from the settings, whose schema would bring its validator to the page that names this key.

/** The metadata key that carries a top-up's UUID. */
export const TOP_UP_METADATA_KEY = "quittance_top_up";
