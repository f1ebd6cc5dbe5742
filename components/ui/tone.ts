/** `danger` is kept for what needs a person; `warning` for what may; `info` for work in progress. */
export type Tone = "neutral" | "info" | "success" | "warning" | "danger";

export const TONE_TEXT: Record<Tone, string> = {
  neutral: "text-muted",
  info: "text-accent",
  success: "text-success",
  warning: "text-warning",
  danger: "text-danger",
};

export const TONE_FILL: Record<Tone, string> = {
  neutral: "bg-subtle",
  info: "bg-accent-soft",
  success: "bg-success-soft",
  warning: "bg-warning-soft",
  danger: "bg-danger-soft",
};
