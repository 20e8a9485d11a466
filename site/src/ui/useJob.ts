import { useLayoutEffect, useState } from "preact/hooks";
import { TenonError } from "tenon/worker";
import { isBlank, module, problems, textOf } from "../session/state";
import { isCancellation, type Job, run } from "../work";

export interface Outcome<T> {
  /** The last result, which stays while a newer job runs or fails. */
  value?: T;
  error?: unknown;
  /** Says that `value` and `error` are from earlier inputs. */
  pending: boolean;
  retry: () => void;
}

interface Settled<T> {
  value?: T;
  error?: unknown;
  inputs: unknown[];
  subject: unknown;
}

/**
 * Runs a job whenever its inputs change, unless it is undefined. A result is forgotten as soon as
 * `subject` changes, and `delayMs` waits for a pause in the changes.
 */
export function useJob<T>(label: string, job: Job<T> | undefined, given: unknown[], subject?: unknown, delayMs = 0): Outcome<T> {
  const [settled, setSettled] = useState<Settled<T>>();
  const [attempt, setAttempt] = useState(0);
  const inputs = [...given, subject, attempt, job === undefined];
  const last = job && settled?.subject === subject ? settled : undefined;
  useLayoutEffect(() => {
    if (!job) return;
    const replaced = new AbortController();
    const settle = (outcome: Partial<Settled<T>>) =>
      replaced.signal.aborted || setSettled({ value: last?.value, ...outcome, inputs, subject });
    const start = () =>
      run(label, job, replaced.signal).then(
        (value) => settle({ value }),
        (error: unknown) => settle({ error }),
      );
    const timer = last && delayMs > 0 ? setTimeout(() => void start(), delayMs) : void start();
    return () => {
      clearTimeout(timer);
      replaced.abort();
    };
  }, inputs);
  const pending = job !== undefined && !last?.inputs.every((input, i) => input === inputs[i]);
  const error = pending && isCancellation(last?.error) ? undefined : last?.error;
  return { value: last?.value, error, pending, retry: () => setAttempt(attempt + 1) };
}

export interface Input {
  text: string;
  name: string;
  isEdited?: boolean;
}

/** Runs a job on the editor's module, and has the editor mark the errors that it finds. */
export function useModuleJob<T>(
  label: string,
  job: ((input: Input) => Job<T>) | undefined,
  inputs: unknown[],
  subject = "",
): Outcome<T> {
  const { id, doc, name, edits } = module.value;
  const bound: Job<T> | undefined =
    job &&
    (async (tenon, pause) => {
      const text = textOf(doc);
      await pause();
      return job({ text, name, isEdited: edits !== undefined })(tenon, pause);
    });
  // For a large module, wait for a pause in the typing.
  const delayMs = doc.length > 2 ** 19 ? 250 : 0;
  return useJob(label, isBlank(doc) ? undefined : bound, [doc, name, ...inputs], `${id} ${subject}`, delayMs);
}

/** Marks a job's errors, or else these warnings, in the editor. */
export function useProblems({ error, pending }: Outcome<unknown>, warnings?: TenonError["diagnostics"]): void {
  useLayoutEffect(() => {
    if (!pending) problems.value = error instanceof TenonError ? error.diagnostics : (warnings ?? []);
  }, [error, pending, warnings]);
}
