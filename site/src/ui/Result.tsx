// The states that every view has beside its result: empty, waiting, cancelled and failed.

import type { ComponentChildren } from "preact";
import { type Diagnostic, TenonError } from "tenon/worker";
import { cursorRequest } from "../editor/Editor";
import { count, messageOf } from "../format";
import { firstExample, openExample } from "../session/examples";
import { chooseFiles } from "../session/files";
import { settings } from "../session/settings";
import { module } from "../session/state";
import { isCancellation } from "../work";
import { Button } from "./controls";
import { ExplorerAdvice } from "./ExplorerAdvice";
import type { Outcome } from "./useJob";

export function Empty({ title, children, advice }: { title: string; children: ComponentChildren; advice?: ComponentChildren }) {
  return (
    <div class="empty">
      <h2>{title}</h2>
      <p>{children}</p>
      <div class="actions">
        <Button icon="open" onClick={chooseFiles}>
          Open a file
        </Button>
        <Button onClick={() => openExample(firstExample(settings.view.value))}>Show an example</Button>
      </div>
      {advice}
    </div>
  );
}

const mostProblems = 20;

function Problem({ problem }: { problem: Diagnostic }) {
  const { file, line, column, message, excerpt, function: within } = problem;
  const isInEditor = line > 0 && file === module.value.name;
  return (
    <li>
      {isInEditor ? (
        <button type="button" class="link" onClick={() => (cursorRequest.value = { at: problem })}>
          Line {line}, column {column}
        </button>
      ) : (
        file && <b>{line > 0 ? `${file}:${line}` : file}</b>
      )}
      {within && <span class="muted"> in @{within}</span>}
      <p>{message}</p>
      {excerpt && <pre>{excerpt}</pre>}
    </li>
  );
}

export function Problems({ problems }: { problems: Diagnostic[] }) {
  return (
    <ul class="problems">
      {problems.slice(0, mostProblems).map((problem) => (
        <Problem problem={problem} />
      ))}
      {problems.length > mostProblems && <li>and {problems.length - mostProblems} more</li>}
    </ul>
  );
}

function Failure({ error, retry, wayOut }: { error: unknown; retry: () => void; wayOut?: ComponentChildren }) {
  if (!(error instanceof TenonError)) {
    return (
      <div class={`failure ${isCancellation(error) ? "calm" : ""}`} role="alert">
        <h2>{isCancellation(error) ? "Cancelled" : messageOf(error)}</h2>
        <Button onClick={retry}>Run again</Button> {wayOut}
      </div>
    );
  }
  const errors = error.diagnostics.filter((problem) => problem.severity === "error");
  return (
    <div class="failure" role="alert" tabIndex={0}>
      <h2>{count(errors.length, "error")}</h2>
      <Problems problems={errors} />
      {wayOut}
      {settings.view.value !== "link" && <ExplorerAdvice failed />}
    </div>
  );
}

interface Props<T> {
  of: Outcome<T>;
  /** What to show when there is no input. */
  empty?: ComponentChildren;
  /** A control to show with an error, which covers the toolbar that has it. */
  wayOut?: ComponentChildren;
  children: (value: T) => ComponentChildren;
}

/** Shows a job's result. After an error the last result stays behind it, so that typing does not make the view jump. */
export function Result<T>({ of: { value, error, pending, retry }, empty, wayOut, children }: Props<T>) {
  const hasFailed = error !== undefined;
  return (
    <div class="result" aria-busy={pending}>
      {value !== undefined && (
        <div class="result-body" inert={hasFailed}>
          {children(value)}
        </div>
      )}
      {hasFailed && <Failure error={error} retry={retry} wayOut={wayOut} />}
      {value === undefined && !hasFailed && pending && <div class="waiting">Working…</div>}
      {value === undefined &&
        !hasFailed &&
        !pending &&
        (empty ?? (
          <Empty title="No IR yet">Paste LLVM IR into the editor, or drop a .ll or .bc file anywhere on the page.</Empty>
        ))}
    </div>
  );
}
