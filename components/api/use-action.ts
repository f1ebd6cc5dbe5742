"use client";

import { useMutation, useQueryClient } from "@tanstack/react-query";
import { toast } from "sonner";

export interface ActionOptions<Result> {
  /** The toast after a success. */
  success?: string | ((result: Result) => string);
  onSuccess?: (result: Result) => void;
}

/** A write. Afterwards everything on the page is read again, since one action may change many records. */
export function useAction<Input = void, Result = unknown>(
  run: (input: Input) => Promise<Result>,
  { success, onSuccess, inlineError }: ActionOptions<Result> & { inlineError?: boolean } = {},
) {
  const queryClient = useQueryClient();
  return useMutation({
    mutationFn: (input: Input) => run(input),
    onSuccess(result) {
      if (success) toast.success(typeof success === "string" ? success : success(result));
      onSuccess?.(result);
    },
    onError(error) {
      if (!inlineError) toast.error(error.message);
    },
    onSettled: () => void queryClient.invalidateQueries(),
  });
}
