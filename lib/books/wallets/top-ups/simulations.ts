/** The payment methods of the simulated processor, each named for what a charge to it does. */
export const SIMULATIONS = {
  succeeds: "Succeeds at once",
  settles_later: "Is accepted, and settles a little later",
  times_out: "Charges, but the answer never comes",
  declines: "Is declined",
};

export type Simulation = keyof typeof SIMULATIONS;
