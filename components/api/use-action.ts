"use client";

import { useMutation, useQueryClient } from "@tanstack/react-query";
import { useRef } from "react";
import { toast } from "sonner";
import { v4 } from "uuid";
import { asAttempt } from "./attempt";
import { inPlainWords, isRefusal } from "./errors";

export interface ActionOptions<Result> {
  /** The toast after a success. */
  success?: string | ((result: Result) => string);
  onSuccess?: (result: Result) => void;
}

/**
 * A write. It does not start while it is running, and a second try after a lost answer cannot repeat it. Afterwards
 * everything on the page is read again, since one action may change many records.
 */
export function useAction<Input = void, Result = unknown>(
  run: (input: Input) => Promise<Result>,
  { success, onSuccess, onError }: ActionOptions<Result> & { onError?: (error: Error) => void } = {},
) {
  const queryClient = useQueryClient();
  const isRunning = useRef(false);
  const attemptId = useRef<string>(undefined);
  const { mutate, mutateAsync, ...mutation } = useMutation({
    mutationFn(input: Input) {
      attemptId.current ??= v4();
      return asAttempt(attemptId.current, () => run(input));
    },
    onSuccess(result) {
      if (success) toast.success(typeof success === "string" ? success : success(result));
      onSuccess?.(result);
    },
    onError: onError ?? ((error) => void toast.error(inPlainWords(error))),
    onSettled(_, error) {
      isRunning.current = false;
      if (!error || isRefusal(error)) attemptId.current = undefined;
      void queryClient.invalidateQueries();
    },
  });
  const start = (input: Input) => {
    if (isRunning.current) return;
    isRunning.current = true;
    mutate(input);
  };
  return { ...mutation, mutate: start };
}
